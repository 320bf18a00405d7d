"""One writer at a time in a data folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from symptomrank.records import Progress
from symptomrank.workspace.parts import Parts


@contextmanager
def turn(folder: Parts, progress: Progress, needless: Callable[[], bool] = lambda: False) -> Iterator[bool]:
    """Waits for any other run, and gives True; or gives False, with no lock, once the wait is needless."""
    folder.db.create()
    lock = FileLock(folder.db.folder / "index.lock")
    while not lock.is_locked and not needless():
        with suppress(Timeout):
            lock.acquire(timeout=0.5)
        if not lock.is_locked:
            progress("Waiting for another run", 0, 0)
    try:
        yield lock.is_locked
    finally:
        lock.release()
