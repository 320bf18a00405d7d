"""How much of each exact top the default search finds: by its codes in a large embedded index, or by a server's graph.

python -m benchmarks.ann DATA [--optimize]
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from symptomrank import Workspace
from symptomrank.records import Hit
from symptomrank_indexer import optimize

MEAN_RECALL, WORST_RECALL = 0.995, 0.98


def recall(found: Sequence[Hit], exact: Sequence[Hit]) -> float:
    return len({hit.sentence.id for hit in found} & {hit.sentence.id for hit in exact}) / len(exact)


def compare(name: str, lists: Callable[[bool], list[Sequence[Hit]]]) -> list[float]:
    found, seconds = {}, {}
    for exact in (False, True):
        started = time.perf_counter()
        found[exact] = lists(exact)
        seconds[exact] = time.perf_counter() - started
    recalls = list(map(recall, found[False], found[True]))
    figures = f"{np.mean(recalls):.4f} | {min(recalls):.3f} | {seconds[False]:.1f} | {seconds[True]:.1f}"
    print(f"| {name} | {figures} |", flush=True)
    return recalls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="an indexed data folder")
    parser.add_argument("--optimize", action="store_true", help="run `optimize` first, and time it")
    parser.add_argument("--methods", nargs="+", default=["learned", "config1"])
    parser.add_argument("--searches", type=int, default=21)
    args = parser.parse_args()

    with Workspace(data=args.data) as workspace:
        print(f"{workspace.status().sentences:,} sentences")
        if args.optimize:
            started = time.perf_counter()
            optimize(workspace)
            print(f"optimize: {time.perf_counter() - started:.0f} s")
        print("\n| Lists | Mean recall | Worst | Seconds | Seconds, exact |\n|---|---|---|---|---|")
        deep = [
            compare(name, lambda exact, name=name: [each.hits for each in workspace.rank_all(name, exact)])
            for name in args.methods
        ]
        if texts := [symptom.description for symptom in workspace.questionnaire.symptoms][: args.searches]:
            compare("searches, top 20", lambda exact: [workspace.search(text, exact=exact) for text in texts])
    if any(np.mean(recalls) < MEAN_RECALL or min(recalls) < WORST_RECALL for recalls in deep):
        sys.exit(f"Recall is under {MEAN_RECALL} on average, or under {WORST_RECALL} for a symptom.")


if __name__ == "__main__":
    main()
