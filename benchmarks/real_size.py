"""Fills a data folder to the real corpus's size, through the real ingest, with vectors that are mixed from real ones.

python -m benchmarks.real_size DATA --sentences 17500000

Embedding so many would take hours. Each sentence is half of one practice comment and half of another, and its vector is
the normalised sum of those two comments' vectors. The posts have dates and groups, as Reddit's do.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks import corpora
from symptomrank import Workspace
from symptomrank.records import Vectors
from symptomrank_indexer import index, remove

GROUPS = ["rare"] + ["tenth"] * 100 + ["most"] * 899
_AT_ONCE = 500_000
_PER_FILE = 25_000


class Mixer:
    """Stands in for the encoder on the sentences that it made, and passes any other text on to it."""

    def __init__(self, workspace: Workspace, texts: Sequence[str]) -> None:
        encoder = workspace.parts.embedding.encoder
        split = [words for words in map(str.split, texts) if len(words) > 1]
        self._heads = [" ".join(words[: len(words) // 2]) for words in split]
        self._tails = [" ".join(words[len(words) // 2 :]) for words in split]
        self._encode, self._vectors = encoder.encode, encoder.encode([" ".join(words) for words in split])
        self._pairs: dict[str, tuple[int, int]] = {}
        encoder.encode = self.encode

    def sentences(self, count: int, seed: int) -> list[str]:
        pairs = np.random.default_rng(seed).integers(len(self._heads), size=(count, 2)).tolist()
        texts = [f"{self._heads[one]} {self._tails[other]}" for one, other in pairs]
        self._pairs = dict(zip(texts, pairs, strict=True))
        return texts

    def encode(self, texts: Sequence[str]) -> Vectors:
        pairs = np.array([self._pairs.get(text, (-1, -1)) for text in texts], int).reshape(-1, 2)
        vectors = self._vectors[pairs[:, 0]] + self._vectors[pairs[:, 1]]
        if others := np.flatnonzero(pairs[:, 0] < 0).tolist():
            vectors[others] = self._encode([texts[row] for row in others])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def write(texts: Sequence[str], first: int, folder: Path) -> None:
    """Ready-cut, with their neighbours, so that each text comes back as it was made."""
    size = corpora.SENTENCES_IN_A_WRITING
    for start in range(0, len(texts), _PER_FILE):
        with (folder / f"{first + start:09}.jsonl").open("w", encoding="utf-8") as file:
            for row in range(start, min(len(texts), start + _PER_FILE)):
                post, place = divmod(first + row, size)
                record = {
                    "docno": f"w{(first + row) // corpora.SENTENCES_BY_A_WRITER}_{post}_{place}",
                    "text": texts[row],
                    "pre": texts[row - 1] if place else "",
                    "post": "".join(texts[row + 1 : row + 2]) if place < size - 1 else "",
                    "created_utc": 1_577_836_800 + post * 7919 % (3 * 365 * 86_400),
                    "subreddit": GROUPS[post % len(GROUPS)],
                }
                file.write(json.dumps(record) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a new data folder, or one that this has partly filled")
    parser.add_argument("--sentences", type=int, default=17_500_000)
    parser.add_argument("--practice", type=Path, default=corpora.PRACTICE)
    args = parser.parse_args()
    with Workspace(data=args.data) as workspace:
        index(workspace, ())
        while unfinished := workspace.status().unfinished_files:  # from a fill that was stopped
            remove(workspace, unfinished)
        mixer = Mixer(workspace, corpora.split_texts(args.practice, "test"))
        workspace.parts.ranker.prepare = lambda *_: None  # Nobody is reading yet.
        while (held := workspace.status().sentences) < args.sentences:
            started, count = perf_counter(), min(_AT_ONCE, args.sentences - held)
            with TemporaryDirectory() as scratch:
                write(mixer.sentences(count, held), held, Path(scratch))
                report = index(workspace, scratch, triage=False)
            if report.errors or not report.added:
                raise SystemExit(f"Indexing failed: {report.errors}")
            print(
                f"{held + report.added:,} sentences, {count / (perf_counter() - started):,.0f} a second",
                flush=True,
            )


if __name__ == "__main__":
    main()
