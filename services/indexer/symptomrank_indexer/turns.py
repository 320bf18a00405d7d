"""One writer at a time in a data folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from symptomrank.folder import Folder
from symptomrank.records import Progress


@contextmanager
def turn(folder: Folder, progress: Progress, needless: Callable[[], bool] = lambda: False) -> Iterator[bool]:
    """Waits for any other run, and gives True; or gives False, with no lock, once the wait is needless."""
    folder.db.create()
    lock = FileLock(folder.path / "index.lock")
    while not lock.is_locked and not needless():
        with suppress(Timeout):
            lock.acquire(timeout=0.5)
        if not lock.is_locked:
            progress("Waiting for another run", 0, 0)
    try:
        yield lock.is_locked
    finally:
        lock.release()
