"""Every method's quality and time: trained on the practice collection's `train`, and scored on its `test`.

python -m benchmarks.methods
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.corpora import PRACTICE
from symptomrank import Workspace
from symptomrank.encoders.sentence_transformer import torch_missing
from symptomrank.errors import SymptomRankError
from symptomrank.evaluation import evaluate
from symptomrank.formats.qrels import read_qrels
from symptomrank.formats.runs import Run
from symptomrank.methods import METHODS
from symptomrank_indexer import index

MEASURES = "AP", "Rprec", "P@10", "nDCG@1000"
OFFICIAL = {
    "config1": (0.283, 0.351, 0.767, 0.562),
    "config2": (0.334, 0.392, 0.790, 0.613),
    "config3": (0.311, 0.395, 0.767, 0.572),
    "config4": (0.328, 0.426, 0.767, 0.578),
    "config5": (0.260, 0.304, 0.767, 0.552),
    "INESC-ID, the task's winner": (0.354, 0.433, 0.876, 0.575),
}


def line(*cells: object) -> str:
    return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def heading(*names: str) -> str:
    return line(*names) + "\n" + "|---" * len(names) + "|"


def report(workspace: Workspace, practice: Path, methods: Sequence[str]) -> Iterator[str]:
    qrels = read_qrels(practice / "test-qrels.csv")

    def step(name: str, work: Callable[[], object]) -> str:
        start = perf_counter()
        work()
        return line(f"*{name}*", *[""] * len(MEASURES), f"{perf_counter() - start:.1f}")

    def scored(name: str, method: str) -> str:
        start = perf_counter()
        try:
            rankings = workspace.rank_all(method)
        except SymptomRankError as error:
            return line(name, f"not run: {error}", *[""] * len(MEASURES))
        seconds = perf_counter() - start
        figures = evaluate(qrels, [Run.of(name, rankings)]).overall[name]
        return line(name, *(figures[measure] for measure in MEASURES), f"{seconds:.1f}")

    yield "On the practice collection, whose judgments are model-labelled. Seconds are for all the symptoms.\n"
    yield heading("Method", *MEASURES, "Seconds")
    yield step("index", lambda: index(workspace, practice / "test", preprocess="config2" in methods))
    if not workspace.parts.snapshot().training.judgments:
        yield from (scored(f"{method}, no judgments", method) for method in methods if method != "tuned")
    yield step("learn", lambda: workspace.learn(practice / "train-qrels.csv", practice / "train"))
    if workspace.parts.snapshot().untuned():
        yield from (scored(method, method) for method in methods if method != "tuned")
        methods = [method for method in methods if method in ("tuned", "ensemble")]
        if methods and not torch_missing():
            yield step("fine-tune", workspace.fine_tune)
    yield from (scored(f"{method}, after fine-tuning", method) for method in methods)
    yield "\nThe official eRisk 2025 results. DIFFERENT DATA: they can't be compared with the figures above.\n"
    yield heading("Run", *MEASURES)
    yield from (line(name, *figures) for name, figures in OFFICIAL.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument(
        "--data", type=Path, help="a data folder to keep; what it holds is not done or timed again"
    )
    parser.add_argument(
        "--methods",
        nargs="+",
        choices=[method.name for method in METHODS],
        default=[method.name for method in METHODS if not method.hosted],
        help="by default, all that keep the text on this machine",
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, Workspace(data=options.data or scratch) as workspace:
        for text in report(workspace, options.practice, options.methods):
            print(text, flush=True)


if __name__ == "__main__":
    main()
