"""One writer at a time in a data folder. Each begins by putting right what the last one left."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from symptomrank.errors import InputError
from symptomrank.ledger import occurrences
from symptomrank.ledger.database import Database
from symptomrank.records import Progress
from symptomrank.store.protocol import Store
from symptomrank_indexer.clearing import clear_out
from symptomrank_indexer.reconciling import reconcile


@contextmanager
def turn(db: Database, progress: Progress, needless: Callable[[], bool] = lambda: False) -> Iterator[bool]:
    """Waits for any other run, and gives True; or gives False, with no lock, once the wait is needless."""
    db.create()
    lock = FileLock(db.folder / "index.lock")
    while not lock.is_locked and not needless():
        with suppress(Timeout):
            lock.acquire(timeout=0.5)
        if not lock.is_locked:
            progress("Waiting for another run", 0, 0)
    try:
        with db.pinned():
            yield lock.is_locked
    finally:
        lock.release()


def recover(db: Database, store: Callable[[], Store], progress: Progress) -> Counter[str]:
    """Returns, by writer, the sentences that went because the ledger does not list them."""
    if not db.fact("encoder"):  # There is no store yet.
        return Counter()
    with db.write() as connection:
        occurrences.drop_unstored(connection)
    clear_out(db, store())
    return reconcile(db, store(), progress)


def require_ledger(db: Database, outcome: str) -> None:
    """For what only takes away, and so must never make a data folder."""
    if db.identity() is None:
        raise InputError(f"There is no data folder at {db.folder}, so nothing was {outcome}. Set --data.")
