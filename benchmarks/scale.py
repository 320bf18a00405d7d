"""One real run of `symptomrank index`: how soon the rankings hold their hits, and what size costs.

python -m benchmarks.corpora CORPUS --sentences 2000000 --plant --per-file 2000
python -m benchmarks.scale CORPUS DATA
python -m benchmarks.scale ../shared/practice/test DATA --top 100

DATA must be new, and is kept. With --top, only the order of embedding is reported, which suits a small corpus.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks.processes import COMMAND, disk_bytes
from symptomrank.corpus.reader import BACKGROUND_SIZE
from symptomrank.formats.runs import parse_run
from symptomrank.ledger.corpus import Corpus, count_sentences
from symptomrank.ledger.database import Database
from symptomrank.limits import RANKING_DEPTH
from symptomrank.text import digest

AIM = 0.95
ENOUGH = "sentences embedded until every symptom had 95% of its hits"
ERISK_2025 = 17_553_441
RANK_AT = (0.07, 0.08, 0.095, 0.5)
"""Shares of the corpus. The ranking command competes for the cores, and its time is counted."""
EARLY, LATE = (0.13, 0.23), (0.9, 1.0)
"""Where the rate is taken: at 2 million, both are past the likely hits and clear of the rankings."""

Tops = dict[int, list[str]]


class Timeline(NamedTuple):
    seconds: list[float]
    stored: list[int]
    total_seconds: float
    own_bytes: int

    def reached(self, count: float) -> float:
        return self.seconds[np.searchsorted(self.stored, count)]

    def rate(self, shares: tuple[float, float]) -> float:
        first, last = np.searchsorted(self.stored, np.multiply(shares, self.stored[-1]))
        first = min(first, last - 1)
        return (self.stored[last] - self.stored[first]) / (self.seconds[last] - self.seconds[first])


def own_bytes(process: psutil.Process) -> int:
    """Of the command and its store's host, without the mapped files that the system can take back."""
    with suppress(psutil.NoSuchProcess):
        memories = [each.memory_info() for each in (process, *process.children(recursive=True))]
        return sum(memory.rss - getattr(memory, "shared", 0) for memory in memories)
    return 0


def rank(data: Path, *flags: str) -> Tops:
    command = [*COMMAND, "rank", "--data", str(data), "--format", "trec", *flags]
    run = parse_run(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, "rank")
    return {
        symptom: sorted(scores, key=scores.__getitem__, reverse=True)
        for symptom, scores in run.scores.items()
    }


def watch_index(
    corpus: Path, data: Path, shares: Sequence[float]
) -> tuple[Timeline, list[tuple[float, Tops]]]:
    """The run, and the rankings that a user got during it, each with the time at which it arrived."""
    seconds, stored, peak, due, asked = [0.0], [0], 0, sorted(shares), []

    def ask() -> tuple[float, Tops]:
        # An embedded search is exact anyway. The flag keeps the indexer from preparing rankings from now on.
        tops = rank(data, "--allow-incomplete", "--exact")
        return time.monotonic() - started, tops

    started = time.monotonic()
    with (
        psutil.Popen([*COMMAND, "index", "--data", str(data), "--triage", str(corpus)]) as process,
        closing(Database(data)) as db,
        ThreadPoolExecutor(1) as user,
    ):
        running = True
        while running:
            time.sleep(0.25)
            running, peak = process.poll() is None, max(peak, own_bytes(process))
            with db.read() as connection:
                count, published = count_sentences(connection), Corpus.read(connection)
            if count > stored[-1]:
                seconds.append(time.monotonic() - started)
                stored.append(count)
            if due and published.sentences and count * published.coverage / published.sentences >= due[0]:
                due.pop(0)
                asked.append(user.submit(ask))
        total_seconds = time.monotonic() - started
    if process.returncode:
        raise SystemExit("Indexing failed.")
    return Timeline(seconds, stored, total_seconds, peak), [each.result() for each in asked]


def order_stored(data: Path, final: Tops) -> tuple[dict[int, list[int]], int]:
    """How many sentences were stored when each hit was, and when the last of the heads' sample was."""
    with closing(Database(data)) as db, db.read() as connection:
        rows = connection.execute("SELECT point FROM occurrences ORDER BY rowid")
        points, first = np.unique(np.fromiter((point for (point,) in rows), np.int64), return_index=True)
    places = first + 1
    hits = {
        symptom: sorted(places[np.searchsorted(points, [digest(id) for id in ids])].tolist())
        for symptom, ids in final.items()
    }
    return hits, int(places[:BACKGROUND_SIZE].max())


def recall(found: Tops, final: Tops) -> dict[str, float]:
    shares = [len(set(ids) & set(found[symptom])) / len(ids) for symptom, ids in final.items()]
    return {"mean": round(float(np.mean(shares)), 4), "worst": round(min(shares), 4)}


def by_order(hits: dict[int, list[int]], size: int) -> dict[str, Any]:
    def stored_within(count: float) -> dict[str, float]:
        shares = [np.searchsorted(places, count, side="right") / len(places) for places in hits.values()]
        return {"mean": round(float(np.mean(shares)), 4), "worst": round(float(min(shares)), 4)}

    enough = max(int(np.quantile(places, AIM, method="inverted_cdf")) for places in hits.values())
    percents = 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50
    return {
        "sentences": size,
        ENOUGH: enough,
        "hits stored, by the share of the corpus embedded": {
            f"{p}%": stored_within(size * p / 100) for p in percents
        },
    }


def measure(corpus: Path, data: Path, top: int | None, peer_rate: float) -> dict[str, Any]:
    timeline, asked = watch_index(corpus, data, () if top else RANK_AT)
    size, total, started = timeline.stored[-1], timeline.total_seconds, time.monotonic()
    final = {symptom: ids[: top or RANKING_DEPTH] for symptom, ids in rank(data).items()}
    rank_seconds = time.monotonic() - started
    hits, sampled = order_stored(data, final)
    figures = by_order(hits, size)
    if top:
        return figures | {"of which the heads' uniform sample": min(size, BACKGROUND_SIZE)}

    rankings = [
        {"seconds": round(at, 1), "share of the time": round(at / total, 3), **recall(tops, final)}
        for at, tops in asked
    ]
    enough = next((each["seconds"] for each in rankings if each["worst"] >= AIM), total)
    # The sample is stored when the first reading ends. All until then grows with the corpus; the rest does not.
    reading = min(enough, timeline.reached(sampled))
    projected = reading * ERISK_2025 / size + enough - reading
    early, late = timeline.rate(EARLY), timeline.rate(LATE)
    return figures | {
        "cores": os.cpu_count(),
        "seconds to index all": round(total, 1),
        "seconds to the end of the first reading": round(timeline.reached(sampled), 1),
        "seconds until 95% of every symptom's hits were stored": round(timeline.reached(figures[ENOUGH]), 1),
        "rankings during the run, and their recall of the final ones": rankings,
        "seconds to a ranking with 95% of every symptom's hits": round(enough, 1),
        "that, as a share of the time": round(enough / total, 3),
        f"sentences a second from {EARLY[0] * size:,.0f} to {EARLY[1] * size:,.0f}": round(early),
        f"sentences a second from {LATE[0] * size:,.0f} to {size:,}": round(late),
        "fall in the rate": round(1 - late / early, 3),
        "peak own memory, MB": round(timeline.own_bytes / 1e6),
        "bytes of disk a sentence": round(disk_bytes(data) / size),
        "seconds for all rankings, from a cold start": round(rank_seconds, 1),
        f"projected for {ERISK_2025:,} sentences": {
            "minutes to the likely hits, if their recall holds": round(projected / 60, 1),
            "hours to index all": round(total * ERISK_2025 / size / 3600, 2),
            f"times sooner than embedding all at {peer_rate:g} a second": round(
                ERISK_2025 / peer_rate / projected
            ),
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--top", type=int, help="report when each symptom's TOP best were embedded, and no more"
    )
    parser.add_argument(
        "--peer-rate", type=float, default=213, help="sentence-transformers' sentences a second"
    )
    args = parser.parse_args()
    if args.data.exists():
        parser.error(f"{args.data} exists. Name a new folder.")
    print(json.dumps(measure(args.corpus, args.data, args.top, args.peer_rate), indent=1))


if __name__ == "__main__":
    main()
