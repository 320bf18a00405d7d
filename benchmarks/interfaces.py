"""Times the same features through the library, REST, the page and the command, on an indexed data folder.

python -m benchmarks.interfaces DATA

It drops the folder's cached rankings, and what re-rankers have cached. The hosted methods talk to a stand-in.
`benchmarks.workbench` times judging, learning and comparing, and `benchmarks.changes` the other commands.
"""

import argparse
import os
import subprocess
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Lock
from time import perf_counter

import httpx

from benchmarks.corpora import PRACTICE, written
from benchmarks.processes import COMMAND
from symptomrank import Workspace, evaluate, read_qrels, read_run
from symptomrank.ledger.corpus import revise
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.text import digest
from tests.serving import announced_url, running
from tests.standins.openai import KEY, OpenAIStandIn

TIMES = 3
RERANKERS = "tuned", "ensemble", "config3", "cross-encoder", "config4", "llm"
"""Each is timed once, with nothing cached."""


class Engines:
    """The seconds that a workspace spends in calls to its models and its store."""

    def __init__(self, workspace: Workspace) -> None:
        self.seconds, self._calls, self._counting = 0.0, 0, Lock()
        parts, rows = workspace.parts, ModelCache.rows
        ModelCache.rows = lambda cache, model, sentences, compute, *rest: rows(
            cache, model, sentences, self._timed(compute), *rest
        )
        for owner, name in (
            (parts.embedding.encoder, "encode"),
            (parts.store, "search"),
            (parts.store, "retrieve"),
        ):
            setattr(owner, name, self._timed(getattr(owner, name)))

    def _timed(self, call: Callable[..., object]) -> Callable[..., object]:
        def timed(*arguments: object, **keywords: object) -> object:
            self._count(1)
            result = call(*arguments, **keywords)
            self._count(-1)
            return result

        return timed

    def _count(self, change: int) -> None:
        """Calls that overlap count once."""
        with self._counting:
            if self._calls:
                self.seconds += perf_counter() - self._since
            self._calls, self._since = self._calls + change, perf_counter()


def seconds(work: Callable[[], object], before: Callable[[], object], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats):
        before()
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return times


def report(workspace: Workspace, client: httpx.Client, practice: Path, run: Path, slow: bool) -> None:
    texts, qrels, data = cycle(written(practice)[::7]), practice / "test-qrels.csv", workspace.settings.data

    def get(path: str, **parameters: str) -> None:
        client.get(path, params=parameters).raise_for_status()

    def command(*arguments: object) -> None:
        subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)

    def retire() -> None:
        with workspace.parts.db.write() as connection:
            revise(connection)
            connection.execute(
                "DELETE FROM embeddings WHERE model != ?", (digest(str(workspace.parts.embedding.spec)),)
            )

    def ranking(method: str) -> list[Callable[[], object]]:
        return [
            lambda: workspace.rank(16, method),
            lambda: get("/symptoms/16/ranking", method=method),
            lambda: get("/explore/16", method=method),
            lambda: command("rank", "--data", data, "--symptom", 16, "--method", method),
        ]

    ready = {method.name for method in workspace.methods() if not method.lacks}
    once = {f"`{name}`, new": ranking(name) for name in RERANKERS if slow and name in ready}
    ids = cycle(hit.sentence.id for hit in workspace.rank(1, "config1").hits)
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
        "more like this": [
            lambda: workspace.similar(next(ids)),
            lambda: get("/similar", id=next(ids)),
            lambda: get("/find", like=next(ids)),
            None,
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
        **once,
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
        if ways[0] and name not in once:
            ways[0]()
        engines.seconds = 0.0
        times = [way and seconds(way, before, 1 if name in once else TIMES) for way in ways]
        outside = f"{1 - engines.seconds / sum(times[0]):.0%}" if engines.seconds else ""
        cells = [f"{1000 * median(each):,.1f}" if each else "" for each in times]
        print("| " + " | ".join([name, *cells, outside]) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument("--slow", action="store_true", help="time the re-rankers too")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch, OpenAIStandIn() as hosted:
        log = Path(scratch, "log")
        os.environ.update(
            SYMPTOMRANK_DATA=str(args.data),
            SYMPTOMRANK_HOSTED_METHODS="config4,llm",
            SYMPTOMRANK_LLM_MODEL="stand-in",
            SYMPTOMRANK_LLM_URL="",
            OPENAI_API_KEY=KEY,
            OPENAI_BASE_URL=hosted.url,
        )
        with (
            Workspace() as workspace,
            running(["serve", "--port", "0"], os.environ, log) as server,
            httpx.Client(base_url=announced_url(server, log), timeout=600, trust_env=False) as client,
        ):
            report(workspace, client, args.practice, Path(scratch, "learned.run"), args.slow)


if __name__ == "__main__":
    main()
