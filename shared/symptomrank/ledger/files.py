"""The files that `index` was given, and how far each is read."""

from pathlib import Path

from symptomrank.ledger.database import Database
from symptomrank.paths import key_of


def is_indexed(db: Database, path: Path) -> bool:
    held = "SELECT 1 FROM files JOIN occurrences ON file = files.id WHERE path = ? LIMIT 1"
    return bool(db.rows(held, (key_of(path),)))
