"""The rows that name a sentence by its id: judgments, the training set, samples and uploads."""

import sqlite3
from collections.abc import Sequence

from symptomrank.ledger.training import summarise
from symptomrank.records import Sentence
from symptomrank.text import digest

_TABLES = ("judgments", "training", "sampled", "uploads")
_LEAVING = "FROM occurrences WHERE file = :file AND scan != :scan"


def leaving(connection: sqlite3.Connection, file: int, scan: int) -> list[tuple[int, int]]:
    """The named points that this reading is about to take out of the index, each with the hash of its text."""
    reading = {"file": file, "scan": scan}
    if not connection.execute(f"SELECT 1 {_LEAVING}", reading).fetchone():
        return []
    theirs = f"WHERE writer IN (SELECT name FROM writers WHERE id IN (SELECT writer {_LEAVING}))"
    named = " UNION ".join(f"SELECT digest(id) FROM {table} {theirs}" for table in _TABLES)
    return connection.execute(
        f"SELECT point, text FROM occurrences AS own WHERE file = :file AND scan != :scan AND point IN ({named})"
        " AND NOT EXISTS (SELECT 1 FROM occurrences WHERE point = own.point AND file != :file)",
        reading,
    ).fetchall()


def move(connection: sqlite3.Connection, moves: Sequence[tuple[Sentence, Sentence]]) -> None:
    """From each first sentence to the second, which has its text. What the second has already comes first."""
    connection.execute("CREATE TEMP TABLE moves (old TEXT PRIMARY KEY, text, new, writer)")
    rows = [(old.id, old.text, new.id, new.writer) for old, new in moves]
    connection.executemany("INSERT INTO moves VALUES (?, ?, ?, ?)", rows)
    for table, key in (
        ("judgments", "questionnaire, source, assessor, symptom, purpose"),
        ("training", "questionnaire, symptom"),
    ):
        changed = connection.execute(
            f"UPDATE {table} SET id = new, writer = moves.writer FROM moves WHERE id = old"
            f" AND {table}.text = moves.text AND ({key}, new) NOT IN"
            f" (SELECT {key}, id FROM {table} WHERE id IN (SELECT new FROM moves)) RETURNING questionnaire"
        ).fetchall()
        for (questionnaire,) in set(changed):
            summarise(connection, questionnaire)
    for table in ("sampled", "uploads"):
        connection.execute(
            f"UPDATE OR IGNORE {table} SET id = new, writer = moves.writer FROM moves WHERE id = old"
        )
    # A cached vector must be under the name that `forget` will be given.
    connection.executemany(
        "DELETE FROM embeddings WHERE text = ? AND writer = ?",
        [(digest(old.text), old.writer) for old, new in moves if old.writer != new.writer],
    )
    connection.execute("DROP TABLE moves")
