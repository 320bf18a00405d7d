"""Time to a usable ranking of a corpus that is too large to embed whole, with real embedding.

python -m benchmarks.corpora CORPUS --sentences 17500000 --plant --per-file 2000
python -m benchmarks.first_pass CORPUS DATA

It stops `index` once the likely hits are in, and ranks. Then it embeds the start of the corpus whole. The sentences are
in a random order, so the hits that turn up there tell how many the first pass missed in all.
"""

import argparse
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import psutil

from benchmarks.scale import own_bytes, rank
from benchmarks.serving import show
from symptomrank import Workspace
from symptomrank.text import digest
from symptomrank_indexer import index


class Watch:
    """Told of the run's progress."""

    def __init__(self, workspace: Workspace, further: int) -> None:
        self._workspace, self._further = workspace, further
        self._started, self._planned, self._reading, self._peak = perf_counter(), 0.0, 0.0, 0

    def __call__(self, step: str, done: float, total: float) -> None:
        if step != "Indexing":
            self._peak = max(self._peak, own_bytes(psutil.Process()))
            if total != self._planned:  # The plan changes for as long as more is read.
                self._planned, self._reading = total, perf_counter() - self._started
        elif not done:
            self._first_pass(total)
        elif done >= self._further:
            self._check(done / total)
            raise KeyboardInterrupt

    def _first_pass(self, sentences: float) -> None:
        rank(self._workspace.settings.data, "--allow-incomplete")
        show("a ranking of the likely hits, after", f"{perf_counter() - self._started:.0f} s")
        show("the reading", f"{self._reading:.0f} s, or {sentences / self._reading:,.0f} a second")
        self._picked = {point for (point,) in self._workspace.parts.db.rows("SELECT point FROM occurrences")}
        show("embedded", f"{len(self._picked):,} of {sentences:,.0f}")
        show("peak own memory", f"{self._peak / 1e9:.1f} GB")

    def _check(self, share: float) -> None:
        with self._workspace.parts.db.write() as connection:
            connection.execute("DELETE FROM rankings")
        tops = rank(self._workspace.settings.data, "--allow-incomplete")
        hits = [digest(id) for ids in tops.values() for id in ids]
        missed = sum(point not in self._picked for point in hits)
        show(f"missed hits in {share:.1%} of the corpus", f"{missed}")
        show("so the mean recall is about", f"{1 / (1 + missed / share / len(hits)):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path, help="a new folder")
    parser.add_argument("--further", type=int, default=200_000, help="how many to embed for the check")
    args = parser.parse_args()
    with Workspace(data=args.data) as workspace, suppress(KeyboardInterrupt):
        index(workspace, args.corpus, triage=True, progress=Watch(workspace, args.further))


if __name__ == "__main__":
    main()
