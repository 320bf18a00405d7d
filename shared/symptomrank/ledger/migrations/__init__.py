"""The ledger's tables, as the steps that make them. A new ledger takes every step, and an old one those it lacks.

A step is a file `FORMAT_NUMBER_name.sql`. It is one transaction, so a kill leaves it done or not begun.
"""

import json
import sqlite3
from pathlib import Path

from symptomrank.text import digest_of

STEPS = sorted(Path(__file__).parent.glob("*.sql"))
FORMAT_VERSION = int(STEPS[-1].name.partition("_")[0])


def pending(connection: sqlite3.Connection) -> list[Path]:
    version = format_of(connection)
    if version < 2:  # Format 1 is the first step alone, and keeps no list.
        return STEPS[version:]
    taken = {name for (name,) in connection.execute("SELECT name FROM migrations")}
    return [step for step in STEPS if step.stem not in taken]


def migrate(connection: sqlite3.Connection) -> None:
    """The caller keeps other processes from doing the same."""
    connection.create_function("digest_of", 1, lambda rows: digest_of(sorted(json.loads(rows))))
    for step in pending(connection):
        take(connection, step)


def take(connection: sqlite3.Connection, step: Path) -> None:
    """The first step of a format raises the version, so an older release never opens half of it."""
    with connection:
        connection.executescript(
            f"BEGIN IMMEDIATE; {step.read_text(encoding='utf-8')};"
            "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY) WITHOUT ROWID;"
            f"INSERT OR IGNORE INTO migrations VALUES ('{STEPS[0].stem}'), ('{step.stem}');"
            f"PRAGMA user_version = {step.name.partition('_')[0]}"
        )


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
