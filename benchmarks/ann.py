"""How much of each symptom's exact top 1000 the graph finds, in a data folder that was optimized.

An embedded store scans for so deep a list. Here it is made to use its graph, as a server does.

python -m benchmarks.ann DATA [--optimize]
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from symptomrank import Workspace
from symptomrank.limits import RANKING_DEPTH
from symptomrank.pipeline.candidates import Candidates
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.retrieve import fed_back, retrieve
from symptomrank.records import Head
from symptomrank.store.embedded import client
from symptomrank_indexer import optimize

MEAN_RECALL, WORST_RECALL = 0.995, 0.98
SEARCH_DEPTH = 20


def recall(found: Candidates, exact: Candidates) -> float:
    return float(np.isin(exact.points, found.points).mean())


def compare(workspace: Workspace, name: str, heads: list[Head], depth: int) -> list[float]:
    """Each search runs its whole first stage, feedback included, as a ranking does."""
    lists, seconds, size = {}, {}, workspace.status().sentences
    for exact in (True, False):
        corpus, started = workspace.parts.corpus, time.perf_counter()
        lists[exact] = list(retrieve(corpus, fed_back(corpus, heads, size, exact), Request((), depth, exact)))
        seconds[exact] = (time.perf_counter() - started) / len(heads)
    recalls = list(map(recall, lists[False], lists[True]))
    print(
        f"| {name} | {depth} | {np.mean(recalls):.4f} | {min(recalls):.3f} "
        f"| {1000 * seconds[False]:.0f} | {1000 * seconds[True]:.0f} |"
    )
    return recalls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="an indexed data folder")
    parser.add_argument("--optimize", action="store_true", help="build the graph first, and time it")
    args = parser.parse_args()

    client.GRAPH_DEPTH = sys.maxsize
    with Workspace(data=args.data) as workspace:
        print(f"{workspace.status().sentences:,} sentences")
        if args.optimize:
            started = time.perf_counter()
            optimize(workspace)
            print(f"optimize: {time.perf_counter() - started:.0f} s")
        symptoms, fits, snapshot = (
            workspace.questionnaire.symptoms,
            workspace.parts.fits,
            workspace.parts.snapshot(),
        )
        centroids, heads = fits.centroids(symptoms, snapshot), fits.heads(symptoms, snapshot)
        texts = workspace.parts.embedding.encoder.encode([symptom.description for symptom in symptoms])
        workspace.search("warm", 1, exact=True)  # maps the vectors into memory
        print("\n| Query | Depth | Mean recall | Worst | Graph, ms a query | Exact, ms a query |")
        print("|---|---|---|---|---|---|")
        deep = [
            compare(workspace, "centroids", centroids, RANKING_DEPTH),
            compare(workspace, "learned heads", heads, RANKING_DEPTH),
        ]
        compare(workspace, "free text", [Head(vector, 0.0, 0.0, 0.0) for vector in texts], SEARCH_DEPTH)
    if any(np.mean(recalls) < MEAN_RECALL or min(recalls) < WORST_RECALL for recalls in deep):
        sys.exit(f"Recall is under {MEAN_RECALL} on average, or under {WORST_RECALL} for a symptom.")


if __name__ == "__main__":
    main()
