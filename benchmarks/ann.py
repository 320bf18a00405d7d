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
from symptomrank.learning.heads import Head
from symptomrank.limits import RANKING_DEPTH
from symptomrank.ranking.first_stage import FirstStage
from symptomrank.records import Hit
from symptomrank.store.embedded import client
from symptomrank_indexer import optimize

MEAN_RECALL, WORST_RECALL = 0.995, 0.98
SEARCH_DEPTH = 20


def recall(found: list[Hit], exact: list[Hit]) -> float:
    return len({hit.sentence.id for hit in found} & {hit.sentence.id for hit in exact}) / len(exact)


def compare(workspace: Workspace, name: str, heads: list[Head], depth: int) -> list[float]:
    """Each search runs its whole first stage, feedback included, as a ranking does."""
    lists, seconds, size = {}, {}, workspace.status().sentences
    for exact in (True, False):
        stage, started = FirstStage(workspace.folder, exact), time.perf_counter()
        lists[exact] = stage.top(stage.fed_back(heads, size), depth)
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
        symptoms, fits = workspace.questionnaire.symptoms, workspace.ranker.fits
        centroids, heads = fits.get("centroid", symptoms), fits.get("head", symptoms)
        texts = workspace.folder.encoder.encode([symptom.description for symptom in symptoms])
        FirstStage(workspace.folder, exact=True).nearest(texts[0], 1)  # maps the vectors into memory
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
