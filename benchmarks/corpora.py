"""Large corpora for benchmarks, made from the practice collection. The same seed gives the same files.

python -m benchmarks.corpora OUT --sentences 2000000 --plant
"""

import argparse
import random
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import count, islice
from pathlib import Path

from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.text import digest

PRACTICE = Path("../shared/practice")
SENTENCES_IN_A_WRITING = 10
SENTENCES_BY_A_WRITER = 2000


def split_texts(practice: Path, split: str) -> list[str]:
    """The distinct texts of `train` or `test`, as they stand."""
    files = find_files([practice / split]).files
    return list(dict.fromkeys(s.text for file in files for s in read_sentences(file) if s.text))


def written(practice: Path, name: str = "written-b") -> list[str]:
    """The model-written sentences about symptoms."""
    rows = (practice / "source" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return list(dict.fromkeys(row.split("\t")[2] for row in rows))


def comments(practice: Path, split: str) -> list[str]:
    """The texts of a split that people wrote."""
    by_a_model = {*written(practice, "written-a"), *written(practice, "written-b")}
    return [text for text in split_texts(practice, split) if text not in by_a_model]


def spliced(texts: Sequence[str], size: int, seed: int = 0, plant: Sequence[str] = ()) -> Iterator[str]:
    """`size` distinct sentences: one text's first half and another's second, with `plant` among them."""
    rng = random.Random(seed)
    split = [words for words in map(str.split, texts) if len(words) > 1]
    heads = [" ".join(words[: len(words) // 2]) for words in split]
    tails = [" ".join(words[len(words) // 2 :]) for words in split]
    planted = dict(zip(rng.sample(range(size), len(plant)), plant, strict=True))
    # The encoder ignores case, so two texts that differ only by it would not be new work.
    seen = {digest(text.lower()) for text in plant}

    def unseen() -> str:
        while True:
            text = f"{rng.choice(heads)} {rng.choice(tails)}"
            if (key := digest(text.lower())) not in seen:
                seen.add(key)
                return text

    return (planted.get(position) or unseen() for position in range(size))


def long_texts(texts: Sequence[str], size: int, seed: int = 0, joined: int = 12) -> Iterator[str]:
    """`size` texts of `joined` comments each: about 200 word pieces, near the encoder's limit."""
    rng = random.Random(seed)
    return (" ".join(rng.sample(texts, joined)) for _ in range(size))


def write_trec(texts: Iterable[str], folder: Path, per_file: int | None = None) -> None:
    """Write `s_N.trec` files in the form of eRisk 2025, or one file if `per_file` is None."""
    folder.mkdir(parents=True, exist_ok=True)
    documents = _documents(iter(texts))
    for number, first in enumerate(documents):
        with (folder / f"s_{number}.trec").open("w", encoding="utf-8") as file:
            file.write(first)
            file.writelines(islice(documents, per_file and per_file - 1))


def _documents(texts: Iterator[str]) -> Iterator[str]:
    for number in count():
        writing = [escape(text, quote=False) for text in islice(texts, SENTENCES_IN_A_WRITING)]
        if not writing:
            return
        writer = number * SENTENCES_IN_A_WRITING // SENTENCES_BY_A_WRITER
        around = ["", *writing, ""]
        for position, text in enumerate(writing):
            yield (
                f"<DOC>\n\t<DOCNO>w{writer}_{number}_{position}</DOCNO>\n\t<PRE>{around[position]}</PRE>\n"
                f"\t<TEXT>{text}</TEXT>\n\t<POST>{around[position + 2]}</POST>\n</DOC>\n"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("--sentences", type=int, default=60_000)
    parser.add_argument("--per-file", type=int, help="sentences in a file (default: one file)")
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    parser.add_argument("--seed", type=int, default=0)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--plant", action="store_true", help="plant written-b.tsv among the spliced sentences")
    kind.add_argument("--long", action="store_true", help="long texts, not spliced sentences")
    args = parser.parse_args()

    source = comments(args.practice, args.split)
    if args.long:
        texts = long_texts(source, args.sentences, args.seed)
    else:
        texts = spliced(source, args.sentences, args.seed, written(args.practice) if args.plant else ())
    write_trec(texts, args.out, args.per_file)


if __name__ == "__main__":
    main()
