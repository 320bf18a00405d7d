"""Plays an assessor who starts from no judgments, with a collection's qrels as the verdicts.

It counts the verdicts that find 80% of each symptom's relevant sentences: in the teaching queue, with a refit
every ten, and in config1's list read from the top. An unjudged sentence is not relevant.

python -m benchmarks.assessor --plot docs/assessor.png
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.corpora import PRACTICE
from symptomrank import Workspace
from symptomrank.formats.qrels import read_qrels
from symptomrank.judging.queues import REFIT_EVERY
from symptomrank.limits import RANKING_DEPTH
from symptomrank_indexer import index

RECALL = 0.8

Relevant = Mapping[int, Collection[str]]
Verdicts = dict[int, list[bool]]
"""For each symptom, in the order given."""


def read_from_the_top(workspace: Workspace, relevant: Relevant) -> Verdicts:
    return {
        symptom: [hit.sentence.id in ids for hit in workspace.rank(symptom, "config1").hits]
        for symptom, ids in relevant.items()
    }


def follow_the_queue(workspace: Workspace, relevant: Relevant, at_least: int) -> Verdicts:
    """The symptoms take turns, ten verdicts each, until each has reached the recall and `at_least`."""
    given: Verdicts = {symptom: [] for symptom in relevant}
    unfinished = list(relevant)
    while unfinished:
        workspace.refit(unfinished[0])
        queues = {symptom: workspace.judging.teaching_queue(symptom).sentences for symptom in unfinished}
        for symptom, sentences in queues.items():
            verdicts, ids = given[symptom], relevant[symptom]
            for sentence in sentences:
                verdicts.append(sentence.id in ids)
                workspace.judging.judge("benchmark", symptom, sentence.id, verdicts[-1])
            enough = at_least if needed(verdicts, len(ids)) else RANKING_DEPTH
            if len(sentences) < REFIT_EVERY or len(verdicts) >= enough:
                unfinished.remove(symptom)
    return given


def needed(verdicts: Sequence[bool], relevant: int) -> int | None:
    """How many verdicts reached the recall. None if they never did."""
    reached = np.flatnonzero(np.cumsum(verdicts) >= math.ceil(round(RECALL * relevant, 6)))
    return int(reached[0]) + 1 if reached.size else None


def table(readers: Mapping[str, Verdicts], relevant: Relevant) -> str:
    """In Markdown. A `>` marks a count that stopped short of the recall, and so is a lower bound."""
    lines = [f"| Symptom | Relevant | {' | '.join(readers)} |", "|---" * (len(readers) + 2) + "|"]
    for label, symptoms in [*((symptom, [symptom]) for symptom in relevant), ("All", list(relevant))]:
        cells = [label, sum(len(relevant[symptom]) for symptom in symptoms)]
        for given in readers.values():
            counts = {symptom: needed(given[symptom], len(relevant[symptom])) for symptom in symptoms}
            total = sum(count or len(given[symptom]) for symptom, count in counts.items())
            cells.append(f"{'' if all(counts.values()) else '> '}{total:,}")
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def plot(readers: Mapping[str, Verdicts], relevant: Relevant, each: int, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for name, given in readers.items():
        found = sum(np.cumsum([0, *verdicts, *[0] * each][: each + 1]) for verdicts in given.values())
        axes.plot(np.arange(each + 1) * len(given), found, label=name, linewidth=2)
    total = sum(map(len, relevant.values()))
    axes.axhline(RECALL * total, color="grey", linestyle=":", label=f"{RECALL:.0%} of all {total:,}")
    axes.set(xlabel="Verdicts given, equally to each symptom", ylabel="Relevant sentences found")
    axes.set(xlim=(0, each * len(relevant)), ylim=(0, total))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(file, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--corpus", type=Path, default=PRACTICE / "test")
    parser.add_argument("--qrels", type=Path, default=PRACTICE / "test-qrels.csv")
    parser.add_argument(
        "--data", type=Path, help="a folder with no judgments, to index into and leave verdicts in"
    )
    parser.add_argument("--verdicts", type=int, default=150, help="for each symptom, in the plot")
    parser.add_argument("--plot", type=Path, default=Path("assessor.png"))
    args = parser.parse_args()

    relevant = defaultdict(set)
    for qrel in sorted(read_qrels(args.qrels)):
        if qrel.relevant:
            relevant[qrel.symptom].add(qrel.id)
    with TemporaryDirectory() as scratch, Workspace(data=args.data or scratch) as workspace:
        status = workspace.status()
        if status.judgments or status.verdicts:
            parser.error("--data already has judgments")
        index(workspace, args.corpus)
        readers = {"config1, from the top": read_from_the_top(workspace, relevant)}
        readers["The teaching queue"] = follow_the_queue(workspace, relevant, args.verdicts)
    print(table(readers, relevant))
    plot(readers, relevant, args.verdicts, args.plot)


if __name__ == "__main__":
    main()
