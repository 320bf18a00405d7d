"""Which file holds which sentence. Rows are inserted, Qdrant is written and flushed, then rows are marked."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from symptomrank.ledger.corpus import mark_unpublished
from symptomrank.ledger.database import among
from symptomrank.records import Sentence
from symptomrank.text import digest
from symptomrank.workspace.parts import Parts
from symptomrank_indexer.files import File, is_there, path_of

_PICKED = 0
"""The `scan` of a row that only the likely-hits pass has seen."""


class Entry(NamedTuple):
    sentence: Sentence
    file: File
    point: int
    text: int
    context: int

    @classmethod
    def of(cls, sentence: Sentence, file: File) -> "Entry":
        context = f"{sentence.writer}\n{sentence.pre}\n{sentence.post}"
        return cls(sentence, file, digest(sentence.id), digest(sentence.text), digest(context))


@dataclass(slots=True, eq=False)
class _Row:
    file: int
    writer: int
    text: int
    context: int
    scan: int


@dataclass(slots=True)
class Plan:
    upserts: dict[int, Sentence] = field(default_factory=dict)
    added: int = 0


def unstored(connection: sqlite3.Connection, entries: Sequence[Entry]) -> list[Entry]:
    """A forecast of what will need a vector, made while earlier batches are still on their way."""
    condition, points = among([entry.point for entry in entries])
    rows = connection.execute(
        f"SELECT point, text, context FROM occurrences WHERE point {condition}", (points,)
    )
    stored = set(rows)
    return [entry for entry in entries if (entry.point, entry.text, entry.context) not in stored]


def record(connection: sqlite3.Connection, entries: Sequence[Entry], picked: bool) -> Plan:
    """Insert the entries' rows, and say what Qdrant must be given before they are marked."""
    held = _held(connection, entries)
    writer_id, path = cache(partial(_writer_id, connection)), cache(partial(path_of, connection))
    is_gone = cache(lambda file: not is_there(path(file)))
    plan, dropped, inserted, seen = Plan(), [], [], []
    for sentence, file, point, text, context in entries:
        rows, writer = held[point], writer_id(sentence.writer)
        if not rows:
            plan.added += 1
            plan.upserts[point] = sentence
        elif picked:
            continue
        else:
            # An earlier reading of this file gives way, and so does a pick, which was taken out of turn.
            firm = [
                row for row in rows if (row.scan == file.scan if row.file == file.id else row.scan != _PICKED)
            ]
            if rival := next((row for row in firm if (row.text, row.writer) != (text, writer)), None):
                where = "earlier in this file" if rival.file == file.id else f"in {path(rival.file)}"
                what = "text" if rival.text != text else "writer"
                file.conflicts.append(f"the id {sentence.id} has another {what} {where}, which is kept.")
                continue
            own = next((row for row in rows if row.file == file.id), None)
            if own in firm:
                continue
            if own and (own.text, own.context) == (text, context):
                own.scan = file.scan
                seen.append((file.scan, point, file.id))
                continue
            plan.added += all(row.text != text and row.scan != _PICKED for row in rows)
            if any((row.text, row.context) != (text, context) for row in rows):
                plan.upserts[point] = sentence
            # A sentence that comes to a file from one that is gone has moved.
            leaving = [row for row in rows if row not in firm or (not own and is_gone(row.file))]
            dropped += [(point, row.file) for row in leaving]
            rows[:] = [row for row in rows if row not in leaving]
        rows.append(_Row(file.id, writer, text, context, _PICKED if picked else file.scan))
        inserted.append((file.id, point, writer, text, context, rows[-1].scan))
    at = "WHERE point = ? AND +file = ?"  # the plus keeps SQLite off the far less selective index by file
    connection.executemany(f"DELETE FROM occurrences {at}", dropped)
    connection.executemany(f"UPDATE occurrences SET scan = ? {at}", seen)
    connection.executemany("INSERT INTO occurrences VALUES (?, ?, ?, ?, ?, ?, 0)", inserted)
    # Should such a file come back, or its disk, it is read again.
    moved = {(file,) for _, file in dropped if is_gone(file)}
    connection.executemany("UPDATE files SET fingerprint = 'gone' WHERE id = ?", moved)
    if plan.upserts:
        mark_unpublished(connection)
    return plan


def mark_stored(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE occurrences SET stored = 1 WHERE NOT stored")


def drop_unstored(connection: sqlite3.Connection) -> None:
    """After a stop. Their files are still unfinished, so the rows are made again."""
    connection.execute("DELETE FROM occurrences WHERE NOT stored")


def delete_orphans(folder: Parts) -> int:
    """A point goes with its last occurrence. Returns how many went."""
    deleted = 0
    while orphans := folder.db.rows(
        "SELECT point, EXISTS (SELECT 1 FROM occurrences WHERE point = orphans.point AND stored)"
        " FROM orphans ORDER BY point LIMIT 4096"
    ):
        if points := [point for point, is_held in orphans if not is_held]:
            with folder.db.write() as connection:
                mark_unpublished(connection)
            folder.store.delete("sentences", points)
            if folder.db.fact("preprocess"):
                folder.store.delete("preprocessed", points)
            folder.store.flush()
            deleted += len(points)
        with folder.db.write() as connection:
            connection.execute("DELETE FROM orphans WHERE point <= ?", (orphans[-1][0],))
    return deleted


def _held(connection: sqlite3.Connection, entries: Sequence[Entry]) -> defaultdict[int, list[_Row]]:
    condition, points = among([entry.point for entry in entries])
    held = defaultdict(list)
    for point, *row in connection.execute(
        f"SELECT point, file, writer, text, context, scan FROM occurrences WHERE point {condition}", (points,)
    ):
        held[point].append(_Row(*row))
    return held


def _writer_id(connection: sqlite3.Connection, name: str) -> int:
    connection.execute("INSERT OR IGNORE INTO writers (name) VALUES (?)", (name,))
    return int(connection.execute("SELECT id FROM writers WHERE name = ?", (name,)).fetchone()[0])
