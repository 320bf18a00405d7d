"""How fast a data folder is served: from cold, repeatedly, for free text, and while `index` adds to it.

python -m benchmarks.serving DATA [--filter where=group=rare] [--count] [--refits 3] [--add 1000] [--forget WRITER]

It drops the folder's cached rankings. The last four options change the folder for good, so use a copy.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import httpx
import numpy as np

from benchmarks.processes import COMMAND, disk_bytes
from symptomrank import Workspace
from symptomrank.ledger.corpus import revise
from symptomrank.records import Symptom
from tests.files import trec
from tests.serving import announced_url, running


class Answer(NamedTuple):
    seconds: float
    status: int


class Client:
    """One kept-alive connection. `http.client` costs a fraction of httpx, and it shares the server's cores."""

    def __init__(self, address: str) -> None:
        self._connection = HTTPConnection(address, timeout=600)
        self.body = b""

    def get(self, path: str) -> Answer:
        started = time.perf_counter()
        try:
            self._connection.request("GET", path)
            response = self._connection.getresponse()
            self.body, status = response.read(), response.status
        except OSError:
            self.close()
            status = 0
        return Answer(time.perf_counter() - started, status)

    def close(self) -> None:
        self._connection.close()


@contextmanager
def load(address: str, paths: Sequence[str], clients: int) -> Iterator[list[Answer]]:
    """Each client asks for the paths in turn, without pause, until the block ends."""
    answers: list[Answer] = []
    stop = Event()

    def ask(first: int) -> None:
        with closing(Client(address)) as client:
            for path in cycle([*paths[first:], *paths[:first]]):
                answers.append(client.get(path))
                if stop.is_set():
                    return

    with ThreadPoolExecutor(clients) as pool:
        asking = pool.map(ask, range(clients))
        try:
            yield answers
        finally:
            stop.set()
    list(asking)


def show(name: str, figure: str) -> None:
    print(f"{name:<48}{figure}", flush=True)


def latencies(answers: Sequence[Answer]) -> str:
    median, p95, worst = np.percentile([answer.seconds * 1000 for answer in answers], [50, 95, 100])
    failed = sum(answer.status != 200 for answer in answers)
    return (
        f"median {median:.1f} ms, p95 {p95:.1f} ms, worst {worst:.0f} ms; {failed} of {len(answers):,} failed"
    )


def timed(data: Path, *arguments: object) -> float:
    started = time.perf_counter()
    command = [*COMMAND, *map(str, arguments)]
    subprocess.run(
        command, env=os.environ | {"SYMPTOMRANK_DATA": str(data)}, check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - started


def cold_rankings(data: Path) -> None:
    show("rank, all symptoms, as the folder was found", f"{timed(data, 'rank'):.2f} s")
    with Workspace(data=data) as workspace, workspace.parts.db.write() as connection:
        connection.execute("DELETE FROM rankings")
    show("rank, all symptoms, with no cached ranking", f"{timed(data, 'rank'):.2f} s")
    with Workspace(data=data) as workspace, workspace.parts.db.write() as connection:
        revise(connection)
    show("the same, with feedback to take anew", f"{timed(data, 'rank'):.2f} s")
    show("search, as a new process", f"{timed(data, 'search', 'I lie awake'):.2f} s")


def repeats(address: str, paths: Sequence[str], clients: int, seconds: float) -> None:
    with load(address, paths, clients) as answers:
        time.sleep(seconds)
        rate = len(answers) / seconds
    show(f"repeat ranking, {clients} at once", f"{rate:,.0f} a second; {latencies(answers)}")


def searches(client: Client, symptoms: Sequence[Symptom], count: int, filters: Sequence[str]) -> None:
    """No text is asked twice. The first ones overlap the server's warm-up."""
    texts = [text for texts in zip(*(each.examples for each in symptoms), strict=False) for text in texts]
    first, *rest = [client.get(f"/search?{urlencode({'q': text})}") for text in texts[: 4 * count + 1]]
    show(
        f"/search, the first {count}", f"{latencies(rest[:count])}; the very first took {first.seconds:.2f} s"
    )
    show(f"/search, the next {len(rest) - count}", latencies(rest[count:]))
    for filter in filters:
        answers = [client.get(f"/search?{urlencode({'q': text})}&{filter}") for text in texts[-count:]]
        show(f"/search?{filter}", latencies(answers))


def refits(address: str, symptoms: Sequence[Symptom]) -> None:
    """Each symptom is taught ten verdicts. A refit answers once that symptom's ranking is ready."""
    with httpx.Client(base_url=f"http://{address}", timeout=600, trust_env=False) as client:
        for symptom in symptoms:
            queue = client.get(f"/symptoms/{symptom.id}/teaching-queue").json()["sentences"]
            for number, sentence in enumerate(queue):
                verdict = {"symptom": symptom.id, "id": sentence["id"], "relevant": number % 3 > 0}
                verdict |= {"assessor": "benchmark", "purpose": "train"}
                client.post("/verdicts", json=verdict).raise_for_status()
            steps = (
                client.post("/refit", params={"symptom": symptom.id}),
                client.get(f"/explore/{symptom.id}"),
                client.get(f"/explore/{symptoms[-1].id + 1}"),
            )
            refit, own, other = (step.raise_for_status().elapsed.total_seconds() for step in steps)
            show(f"refit of {symptom.slug}", f"{refit:.2f} s; its view {own:.2f} s; another's {other:.2f} s")


def count(address: str, symptom: Symptom) -> None:
    with httpx.Client(base_url=f"http://{address}", timeout=600, trust_env=False) as client:
        drawn = client.post(f"/symptoms/{symptom.id}/sample").raise_for_status()
        show("drawing a sample to count", f"{drawn.elapsed.total_seconds():.1f} s")
        queue = client.get(f"/symptoms/{symptom.id}/count-queue", params={"assessor": "benchmark"})
        for number, sentence in enumerate(queue.json()["sentences"]):
            verdict = {"symptom": symptom.id, "id": sentence["id"], "relevant": number % 3 > 0}
            client.post("/verdicts", json=verdict | {"assessor": "benchmark", "purpose": "count"})
        for name in ("an estimate", "another, by month"):
            answer = client.get(f"/symptoms/{symptom.id}/estimate" + "?by=month" * ("month" in name))
            show(name, f"{answer.raise_for_status().elapsed.total_seconds():.1f} s")


def additions(
    address: str, paths: Sequence[str], symptom: Symptom, args: argparse.Namespace, scratch: Path
) -> None:
    tag = f"benchmark_{uuid4().hex[:8]}"
    texts = {f"{tag}_{n}": f"{text} ({n})" for n, text in zip(range(args.add), cycle(symptom.examples))}
    with load(address, paths, args.clients) as answers:
        seconds = timed(args.data, "index", trec(scratch / "new.trec", texts))
        with closing(Client(address)) as client:
            client.get(f"/symptoms/{symptom.id}/ranking")
        time.sleep(args.seconds)
    found = sum(hit["id"] in texts for hit in json.loads(client.body)["results"])
    show(f"index, adding {args.add:,} under load", f"{seconds:.1f} s; the next ranking has {found:,} of them")
    show(f"rankings meanwhile and after, {args.clients} at once", latencies(answers))
    with closing(Client(address)) as client:
        show("the first page after that", latencies([client.get(f"/explore/{symptom.id}")]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="an indexed data folder")
    parser.add_argument("--seconds", type=float, default=5, help="how long each load lasts")
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--searches", type=int, default=100)
    parser.add_argument("--filter", nargs="*", default=[], help="to search with, such as since=2022")
    parser.add_argument("--count", action="store_true", help="draw a sample, and estimate")
    parser.add_argument("--refits", type=int, default=0, help="how many symptoms to teach")
    parser.add_argument("--forget", metavar="WRITER", help="a writer to erase at the end")
    parser.add_argument("--add", type=int, default=0, help="sentences to index under load")
    args = parser.parse_args()

    with Workspace(data=args.data) as workspace:
        symptoms = workspace.questionnaire.symptoms
        sentences = workspace.status().sentences
    show("sentences", f"{sentences:,}, with {disk_bytes(args.data) / sentences:,.0f} bytes of disk each")
    show("status", f"{timed(args.data, 'status'):.2f} s")
    cold_rankings(args.data)
    paths = [f"/symptoms/{each.id}/ranking" for each in symptoms]
    settings = os.environ | {"SYMPTOMRANK_DATA": str(args.data), "SYMPTOMRANK_API_KEY": ""}
    with TemporaryDirectory() as scratch:
        log, started = Path(scratch, "log"), time.perf_counter()
        with running(["serve", "--port", "0"], settings, log) as server:
            address = urlsplit(announced_url(server, log)).netloc
            with closing(Client(address)) as client:
                client.get("/healthz")
                show("serve, until /healthz", f"{time.perf_counter() - started:.2f} s")
                for path in paths:
                    client.get(path)
                show("serve, until every ranking is fetched", f"{time.perf_counter() - started:.2f} s")
                searches(client, symptoms, args.searches, args.filter)
            for clients in sorted({1, args.clients}):
                repeats(address, paths, clients, args.seconds)
            refits(address, symptoms[: args.refits])
            if args.count:
                count(address, symptoms[-1])
            if args.add:
                additions(address, paths, symptoms[0], args, Path(scratch))
    if args.forget:
        show("forget", f"{timed(args.data, 'forget', args.forget):.1f} s")


if __name__ == "__main__":
    main()
