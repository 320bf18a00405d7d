"""How long `learn` takes beyond its embedding, for as many judgments as eRisk 2023 and 2024 hold.

python -m benchmarks.learning DATA [--fine-tune]

The judgments are random, on spliced sentences. DATA is an indexed folder, which keeps them: use a copy.
"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import corpora
from benchmarks.processes import COMMAND, measure
from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.qrels import format_qrels
from symptomrank.records import Qrel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--judgments", type=int, default=35_000)
    parser.add_argument("--practice", type=Path, default=corpora.PRACTICE)
    parser.add_argument("--fine-tune", action="store_true", help="then time that too")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        files, qrels, rng = Path(scratch, "files"), Path(scratch, "qrels"), random.Random(0)
        corpora.write_trec(corpora.spliced(corpora.comments(args.practice, "train"), args.judgments), files)
        ids = [sentence.id for sentence in read_sentences(files / "s_0.trec")]
        # New labels the second time, so that everything is redone but the embedding.
        for name in ("with its embedding", "beyond its embedding"):
            qrels.write_text(
                format_qrels([Qrel(rng.randint(1, 21), id, rng.random() < 0.3) for id in ids], "trec")
            )
            cost = measure([*COMMAND, "learn", qrels, files, "--data", args.data], {})
            print(f"learn, {name}: {cost.seconds:.1f} s")
        cost = measure([*COMMAND, "cross-validate", "--method", "learned", "--data", args.data], {})
        print(f"cross-validate, five folds of learned: {cost.seconds:.1f} s")
        if args.fine_tune:
            cost = measure([*COMMAND, "learn", "--fine-tune", "--data", args.data], {})
            print(f"learn --fine-tune: {cost.seconds:.0f} s, {cost.peak_bytes / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
