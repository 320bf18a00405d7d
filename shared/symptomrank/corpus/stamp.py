"""A number that the ledger and the store both keep, by which a ledger that was restored from a backup is noticed.

The ledger gets each new number first, so the store's is never higher unless the ledger has gone back in time.
"""

from typing import NamedTuple

import numpy as np

from symptomrank.ledger.corpus import forgotten_writers
from symptomrank.ledger.database import Database, get_fact, set_fact
from symptomrank.store.protocol import Store
from symptomrank.text import digest

_POINT = digest("stamp")


class Stamp(NamedTuple):
    ledger: str = ""
    number: int = 0
    forgotten: tuple[str, ...] = ()
    """So that an older ledger does not bring them back."""


def read_stamp(store: Store) -> Stamp:
    points = store.retrieve("fits", [_POINT])
    return Stamp(*points[0].payload["stamp"]) if points else Stamp()


def is_ahead(stamp: Stamp, db: Database) -> bool:
    with db.read() as connection:
        id, number = get_fact(connection, "id"), get_fact(connection, "stamp") or 0
    return stamp.number > (number if stamp.ledger == id else 0)


def advance(db: Database, store: Store, past: int = 0) -> None:
    """Before the store's sentences change."""
    with db.write() as connection:
        number = max(past, get_fact(connection, "stamp") or 0) + 1
        set_fact(connection, "stamp", number)
        stamp = [get_fact(connection, "id"), number, sorted(forgotten_writers(connection))]
        vector = np.zeros((1, get_fact(connection, "encoder")["dimension"]), np.float32)
    store.upsert("fits", [_POINT], vector, [{"name": "stamp", "stamp": stamp}])
    store.flush()
