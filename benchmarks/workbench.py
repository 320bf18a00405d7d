"""Times a verdict, each view and a refit, over HTTP, on an indexed data folder.

It serves a copy, so the folder gains no verdicts. The aims are 100 ms, 300 ms and 2 s.

python -m benchmarks.workbench DATA
"""

import argparse
import os
import subprocess
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from symptomrank.judging.queues import REFIT_EVERY
from tests.serving import announced_url, running

SYSTEMS = ["learned", "config1"]


class Stopwatch:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._seconds: dict[str, list[float]] = defaultdict(list)

    def time(self, label: str, path: str, method: str = "GET", json: object = None, **params: object) -> None:
        start = time.perf_counter()
        self._client.request(method, path, params=params, json=json).raise_for_status()
        self._seconds[label].append(time.perf_counter() - start)

    def table(self) -> str:
        lines = ["| Action | Times | First, ms | Median, ms | Worst of the rest, ms |", "|---" * 5 + "|"]
        for label, seconds in self._seconds.items():
            figures = (seconds[0], median(seconds), max(seconds[1:] or seconds))
            lines.append(f"| {label} | {len(seconds)} | {' | '.join(f'{1000 * s:,.0f}' for s in figures)} |")
        return "\n".join(lines)


def work_on(symptom: int, client: httpx.Client, watch: Stopwatch) -> None:
    """One symptom, from reading to comparing. Each refit retires every cached ranking, as it does in use."""
    watch.time("Landing page", "/")
    watch.time("Ranking, not yet cached", f"/explore/{symptom}")
    watch.time("Ranking, cached", f"/explore/{symptom}", page=2)
    taught = client.get(f"/symptoms/{symptom}/teaching-queue").json()["sentences"]
    watch.time("Search", "/find", q=taught[0]["text"])
    watch.time("More like this", "/find", like=taught[0]["id"])
    watch.time("Judging set-up", "/judge")

    def judge(sentences: list[dict[str, str]], purpose: str, view: str, **choice: object) -> None:
        for number, sentence in enumerate(sentences):
            watch.time(view, "/judge/queue", symptom=symptom, **choice)
            verdict = {"assessor": "benchmark", "symptom": symptom, "id": sentence["id"], "purpose": purpose}
            watch.time("Verdict", "/verdicts", "POST", verdict | {"relevant": number % 3 > 0})

    judge(taught, "train", "Teaching queue", queue="teach")
    watch.time("Refit of one symptom, and its ranking", "/refit", "POST", symptom=symptom)
    asked = {"assessor": "benchmark", "system": SYSTEMS, "limit": REFIT_EVERY}
    pooled = client.get(f"/symptoms/{symptom}/pool", params=asked).json()["sentences"]
    judge(pooled, "evaluate", "Pool", system=SYSTEMS)
    watch.time("Drawing a sample", f"/symptoms/{symptom}/sample", "POST")
    sampled = client.get(f"/symptoms/{symptom}/count-queue?assessor=benchmark").json()["sentences"]
    judge(sampled, "count", "Count queue", queue="count")
    watch.time("Estimate", "/count", symptom=symptom)
    watch.time("Learn page", "/learn")
    watch.time("Disagreements", "/compare/disagreements", symptom=symptom)
    watch.time("Compare, ranking every judged symptom anew", "/compare", system=SYSTEMS)
    watch.time("Compare, rankings cached", "/compare", system=SYSTEMS, rule="unanimity")
    for plot in ("per-symptom", "precision-recall"):
        watch.time("A plot, which loads after its page", f"/comparison/{plot}.svg", system=SYSTEMS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="an embedded index that nothing else is using")
    parser.add_argument("--rounds", type=int, default=10, help="how many symptoms to work on")
    args = parser.parse_args()

    with TemporaryDirectory(dir=args.data.absolute().parent) as scratch:
        data, log = Path(scratch, "data"), Path(scratch, "log")
        subprocess.run(["cp", "-R", args.data, data], check=True)  # It keeps Qdrant's files sparse.
        os.sync()  # Or the first verdict waits for the copy to reach the disk.
        with (
            running(["serve", "--port", "0"], {"SYMPTOMRANK_DATA": str(data)}, log) as server,
            httpx.Client(base_url=announced_url(server, log), timeout=600, trust_env=False) as client,
        ):
            client.post("/judge", data={"assessor": "benchmark"})  # It sets the cookie with the name.
            watch = Stopwatch(client)
            for symptom in islice(cycle(client.get("/symptoms").json()), args.rounds):
                work_on(symptom["id"], client, watch)
            print(f"{client.get('/status').json()['sentences']:,} sentences\n\n{watch.table()}")


if __name__ == "__main__":
    main()
