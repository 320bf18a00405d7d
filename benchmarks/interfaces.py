"""Times the same features through the library, REST, the page and the command, on an indexed data folder.

python -m benchmarks.interfaces DATA

It retires the folder's cached rankings. `benchmarks.workbench` times judging, learning and comparing.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import httpx

from benchmarks.corpora import PRACTICE, written
from symptomrank import Workspace, evaluate, read_qrels, read_run
from symptomrank.ledger.corpus import revise
from tests.serving import announced_url, running

TIMES = 3


class Engines:
    """The seconds that a workspace spends in calls to its encoder and its store."""

    def __init__(self, workspace: Workspace) -> None:
        self.seconds = 0.0
        folder = workspace.folder
        for owner, name in (folder.encoder, "encode"), (folder.store, "search"), (folder.store, "retrieve"):
            setattr(owner, name, self._timed(getattr(owner, name)))

    def _timed(self, call: Callable[..., object]) -> Callable[..., object]:
        def timed(*arguments: object, **keywords: object) -> object:
            started = perf_counter()
            result = call(*arguments, **keywords)
            self.seconds += perf_counter() - started
            return result

        return timed


def seconds(work: Callable[[], object], before: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(TIMES):
        before()
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return times


def report(workspace: Workspace, client: httpx.Client, practice: Path, run: Path) -> None:
    texts, qrels, data = cycle(written(practice)[::7]), practice / "test-qrels.csv", workspace.folder.path

    def get(path: str, **parameters: str) -> None:
        client.get(path, params=parameters).raise_for_status()

    def command(*arguments: object) -> None:
        subprocess.run(
            [sys.executable, "-m", "symptomrank_cli", *map(str, arguments)], check=True, capture_output=True
        )

    def retire() -> None:
        with workspace.folder.db.write() as connection:
            revise(connection)

    def ranking(method: str) -> list[Callable[[], object]]:
        return [
            lambda: workspace.rank(16, method),
            lambda: get("/symptoms/16/ranking", method=method),
            lambda: get("/explore/16", method=method),
            lambda: command("rank", "--data", data, "--symptom", 16, "--method", method),
        ]

    features = {
        "`learned`, new": ranking("learned"),
        "`learned`, repeated": ranking("learned"),
        "`config1`, new": ranking("config1"),
        "`config5`, new": ranking("config5"),
        "search": [
            lambda: workspace.search(next(texts)),
            lambda: get("/search", q=next(texts)),
            lambda: get("/find", q=next(texts)),
            lambda: command("search", "--data", data, next(texts)),
        ],
        "status": [
            workspace.status,
            lambda: get("/status"),
            lambda: get("/"),
            lambda: command("status", "--data", data),
        ],
        "evaluate": [
            lambda: evaluate(read_qrels(qrels), [read_run(run)]),
            None,
            None,
            lambda: command("evaluate", qrels, run),
        ],
        "`--help`": [None, None, None, lambda: command("--help")],
    }
    command("rank", "--data", data, "--out", run)
    for symptom in workspace.questionnaire.symptoms:  # so that the server's own warm-up is over
        get(f"/symptoms/{symptom.id}/ranking")
    engines = Engines(workspace)
    print(f"{workspace.status().sentences:,} sentences; the median of {TIMES}, in ms\n")
    print("| Feature | Library | REST | Page | Command | Library's time outside the model and Qdrant |")
    print("|---" * 6 + "|")
    for name, ways in features.items():
        before = retire if name.endswith("new") else lambda: None
        if ways[0]:
            ways[0]()
        engines.seconds = 0.0
        times = [way and seconds(way, before) for way in ways]
        outside = f"{1 - engines.seconds / sum(times[0]):.0%}" if engines.seconds else ""
        cells = [f"{1000 * median(each):,.1f}" if each else "" for each in times]
        print("| " + " | ".join([name, *cells, outside]) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch, Workspace(data=args.data) as workspace:
        log = Path(scratch, "log")
        with (
            running(["serve", "--port", "0"], {"SYMPTOMRANK_DATA": str(args.data)}, log) as server,
            httpx.Client(base_url=announced_url(server, log), timeout=600, trust_env=False) as client,
        ):
            report(workspace, client, args.practice, Path(scratch, "learned.run"))


if __name__ == "__main__":
    main()
