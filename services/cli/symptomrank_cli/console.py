"""Messages and progress, on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from symptomrank.phrases import printable

if TYPE_CHECKING:
    from symptomrank.records import Progress

_LOG_SECONDS = 30


def say(message: str) -> None:
    """On one line. It may quote a file's name or a run's tag, which could hold anything."""
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator["Progress"]:
    """A bar with the rate and the time left; in a log, the same as an occasional line."""
    steps = _Steps()
    if not sys.stderr.isatty():
        yield steps.log
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description}"), BarColumn(24), TextColumn("{task.fields[pace]}")
    with Bar(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=None, pace="")

        def show(step: str, done: float, total: float) -> None:
            bar.update(
                task,
                description=step,
                completed=done,
                total=total or None,
                pace=steps.pace(step, done, total),
            )

        yield show


class _Steps:
    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, float]] = {}
        self._logged = time.monotonic()

    def pace(self, step: str, done: float, total: float) -> str:
        started, first = self._starts.setdefault(step, (time.monotonic(), done))
        if not done:  # The step may run again, for the next symptom.
            self._starts[step] = time.monotonic(), done
        if done <= first:
            return ""
        rate = (done - first) / (time.monotonic() - started)
        left = timedelta(seconds=round(max(0, total - done) / rate))
        return f"{done:,.0f} of {total:,.0f}, {rate:,.{0 if rate > 10 else 2}f} a second, {left} left"

    def log(self, step: str, done: float, total: float) -> None:
        is_new_wait = not total and step not in self._starts
        pace = self.pace(step, done, total)
        if is_new_wait or time.monotonic() > self._logged + _LOG_SECONDS:
            self._logged = time.monotonic()
            say(f"{step}: {pace}" if pace else f"{step}...")
