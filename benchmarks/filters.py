"""What a filter costs an exact ranking, and whether it gives the whole order with the other sentences taken out.

python -m benchmarks.filters DATA --sentences 1000000     # fills DATA if it is new, and keeps it
python -m benchmarks.filters DATA --sentences 30000 --check [--qdrant-url URL]

Nothing but the first texts is embedded: each sentence's vector is a mixture of two real ones.
"""

import argparse
import csv
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.corpora import PRACTICE, comments, written
from symptomrank import Workspace, method
from symptomrank.filters import Filter
from symptomrank_indexer import index

FILTERS = {
    "none": Filter(),
    "group, 0.1%": Filter.of({"group": "rare"}),
    "group, 10%": Filter.of({"group": ["rare", "some"]}),
    "group, 90%": Filter.of({"group": "most"}),
    "dates, 10%": Filter.of(since=2019),
    "dates, 30%": Filter.of(since=2017),
    "dates, 90%": Filter.of(until=2018),
}
METHODS = ("config1", "learned")
SYMPTOMS = (10, 16, 18)
_MARK = " #"


def fill(workspace: Workspace, practice: Path, size: int) -> None:
    rng, encoder = random.Random(0), workspace.parts.embedding.encoder
    texts = rng.sample(comments(practice, "test"), 8000) + rng.sample(written(practice), 200)
    encode, real = encoder.encode, encoder.encode(texts)

    def mixed(batch: list[str]) -> np.ndarray:
        if not batch or not all(text.rpartition(_MARK)[2].isdecimal() for text in batch):
            return encode(batch)
        rows = np.array([int(text.rpartition(_MARK)[2]) for text in batch])
        noise = np.random.default_rng(rows[0])
        weights = noise.uniform(0.3, 1, (len(rows), 1)).astype(np.float32)
        vectors = real[rows % len(real)] + weights * real[noise.integers(len(real), size=len(rows))]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    with TemporaryDirectory() as folder, patch.object(encoder, "encode", mixed):
        with (path := Path(folder, "rows.csv")).open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["docno", "text", "group", "date"])
            for row in range(size):
                (group,) = rng.choices(["rare", "some", "most"], [0.1, 9.9, 90])
                date = f"{rng.randrange(2010, 2020)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
                table.writerow(
                    [f"w{row // 500}_{row}_0", f"{texts[row % len(texts)]}{_MARK}{row}", group, date]
                )
        if errors := index(workspace, path, triage=False).errors:
            sys.exit(str(errors))


def check(workspace: Workspace) -> None:
    for name in METHODS:
        for whole in workspace.rank_all(name, True, symptoms=SYMPTOMS, limit="all"):
            order = [hit.sentence for hit in whole.hits]
            for label, filter in FILTERS.items():
                hits = workspace.rank(whole.symptom.id, name, True, where=filter).hits
                if [hit.sentence for hit in hits] != [each for each in order if filter.admits(each)][:1000]:
                    sys.exit(f"{name}, symptom {whole.symptom.id}, {label}: not the whole order's.")
    print(f"All {len(METHODS) * len(SYMPTOMS) * len(FILTERS)} rankings equal the whole order's.")


def report(workspace: Workspace, repeats: int) -> None:
    def seconds(name: str, filter: Filter) -> float:
        started = time.perf_counter()
        # Only a named method's rankings are kept, so this one is computed each time.
        for symptom in SYMPTOMS:
            workspace.rank(symptom, method(name) % 1000, True, where=filter)
        return (time.perf_counter() - started) / len(SYMPTOMS)

    print("| Method | Filter | Seconds | Times the unfiltered |\n|---|---|---|---|")
    for name in METHODS:
        seconds(name, FILTERS["none"])
        times = np.median(
            [[seconds(name, each) for each in FILTERS.values()] for _ in range(repeats)], axis=0
        )
        for label, taken in zip(FILTERS, times, strict=True):
            print(f"| {name} | {label} | {taken:.3f} | {taken / times[0]:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sentences", type=int, default=1_000_000)
    parser.add_argument(
        "--check", action="store_true", help="compare with the whole order, in place of timing"
    )
    parser.add_argument("--repeats", type=int, default=3, help="0 only fills the folder")
    parser.add_argument("--qdrant-url")
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    args = parser.parse_args()
    with Workspace(data=args.data, qdrant_url=args.qdrant_url) as workspace:
        if not workspace.status().sentences:
            fill(workspace, args.practice, args.sentences)
        if args.check:
            check(workspace)
        elif args.repeats:
            report(workspace, args.repeats)


if __name__ == "__main__":
    main()
