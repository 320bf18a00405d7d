"""Which file holds which sentence. Rows are inserted, Qdrant is written and flushed, then rows are marked.

No query here reads all the files that share a sentence, but `rows_of`, since there may be thousands.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symptomrank.ledger import files
from symptomrank.ledger.database import among

PICKED = 0
"""The `scan` of a row that only the likely-hits pass has seen."""

_FIELDS = "file, point, writer, text, context, scan"
_NEWEST = "(SELECT max(rowid) FROM occurrences WHERE point = {})"
_AT_ONCE = 4096


class Row(NamedTuple):
    file: int
    point: int
    writer: int
    text: int
    context: int
    scan: int


def newest(connection: sqlite3.Connection, points: Iterable[int]) -> dict[int, Row]:
    """For each point that is held, the row that says what the store has."""
    rows = connection.execute(
        f"SELECT {_FIELDS} FROM json_each(?) AS asked CROSS JOIN occurrences"
        f" ON occurrences.rowid = {_NEWEST.format('asked.value')}",
        (among(list(set(points)))[1],),
    )
    return {row[1]: Row(*row) for row in rows}


def rows_in(connection: sqlite3.Connection, file: int, points: Sequence[int]) -> list[Row]:
    condition, values = among(points)
    query = f"SELECT {_FIELDS} FROM occurrences INDEXED BY occurrences_by_file WHERE file = ? AND point {condition}"
    return list(map(Row._make, connection.execute(query, (file, values))))


def rows_of(connection: sqlite3.Connection, point: int) -> list[Row]:
    return list(
        map(Row._make, connection.execute(f"SELECT {_FIELDS} FROM occurrences WHERE point = ?", (point,)))
    )


def count_in(connection: sqlite3.Connection, ids: Sequence[int]) -> int:
    condition, values = among(ids)
    return int(
        connection.execute(f"SELECT count(*) FROM occurrences WHERE file {condition}", (values,)).fetchone()[
            0
        ]
    )


def texts_in(connection: sqlite3.Connection, file: int) -> Iterable[tuple[int, int]]:
    """The hash of each text, with its point."""
    return connection.execute("SELECT text, point FROM occurrences WHERE file = ? AND stored", (file,))


def seen_with_texts(connection: sqlite3.Connection, file: int, scan: int, texts: Sequence[int]) -> list[int]:
    condition, values = among(texts)
    query = f"SELECT point FROM occurrences WHERE file = ? AND scan = ? AND text {condition} ORDER BY rowid"
    return [point for (point,) in connection.execute(query, (file, scan, values))]


def points_from(connection: sqlite3.Connection, start: int, limit: int) -> list[int]:
    query = "SELECT DISTINCT point FROM occurrences WHERE point >= ? ORDER BY point LIMIT ?"
    return [point for (point,) in connection.execute(query, (start, limit))]


def writer_id(connection: sqlite3.Connection, name: str) -> int:
    connection.execute("INSERT OR IGNORE INTO writers (name) VALUES (?)", (name,))
    return int(connection.execute("SELECT id FROM writers WHERE name = ?", (name,)).fetchone()[0])


def insert(connection: sqlite3.Connection, rows: Sequence[Row]) -> None:
    connection.executemany(f"INSERT INTO occurrences ({_FIELDS}, stored) VALUES (?, ?, ?, ?, ?, ?, 0)", rows)
    condition, points = among([row.point for row in rows])
    connection.execute(f"DELETE FROM stale_contexts WHERE point {condition}", (points,))


def see_again(connection: sqlite3.Connection, rows: Iterable[Row]) -> None:
    query = "UPDATE occurrences INDEXED BY occurrences_by_file SET scan = ? WHERE file = ? AND point = ?"
    connection.executemany(query, ((row.scan, row.file, row.point) for row in rows))


def drop(connection: sqlite3.Connection, rows: Iterable[Row]) -> None:
    query = "DELETE FROM occurrences INDEXED BY occurrences_by_file WHERE file = ? AND point = ?"
    connection.executemany(query, (row[:2] for row in rows))


def mark_stored(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE occurrences SET stored = 1 WHERE NOT stored")


def drop_unstored(connection: sqlite3.Connection) -> None:
    """After a stop. Their files are still unfinished, so the rows are made again."""
    connection.execute("DELETE FROM occurrences WHERE NOT stored")


def sweep(connection: sqlite3.Connection, file: int, scan: int) -> None:
    """Drop what that reading did not see."""
    connection.execute("DELETE FROM occurrences WHERE file = ? AND scan != ?", (file, scan))


def give_up_shared(connection: sqlite3.Connection, file: int) -> None:
    """A gone file keeps only what no present one has, so that an edit of the present one counts."""
    if connection.execute(
        "DELETE FROM occurrences AS own WHERE file = ? AND EXISTS (SELECT 1 FROM occurrences"
        " CROSS JOIN files ON id = file WHERE point = own.point AND NOT gone)",
        (file,),
    ).rowcount:
        files.read_again(connection, [file])


def orphans(connection: sqlite3.Connection) -> list[tuple[int, bool]]:
    """Some of the points that lost their last stored row, each with whether it has one again."""
    return connection.execute(
        "SELECT point, EXISTS (SELECT 1 FROM occurrences WHERE point = orphans.point AND stored)"
        f" FROM orphans ORDER BY point LIMIT {_AT_ONCE}"
    ).fetchall()


def clear_orphans(connection: sqlite3.Connection, last: int) -> None:
    connection.execute("DELETE FROM orphans WHERE point <= ?", (last,))


def disown(connection: sqlite3.Connection, texts: Sequence[tuple[int, int]]) -> None:
    """Points of the store, with the hashes of their texts, that it is not to keep."""
    connection.executemany("INSERT OR IGNORE INTO orphans VALUES (?)", (each[:1] for each in texts))
    connection.executemany("INSERT OR IGNORE INTO dropped VALUES (?, ?)", texts)


def stale_contexts(connection: sqlite3.Connection) -> list[int]:
    query = f"SELECT point FROM stale_contexts ORDER BY point LIMIT {_AT_ONCE}"
    return [point for (point,) in connection.execute(query)]


def clear_stale_contexts(connection: sqlite3.Connection, last: int) -> None:
    connection.execute("DELETE FROM stale_contexts WHERE point <= ?", (last,))


def set_contexts(connection: sqlite3.Connection, contexts: dict[int, int]) -> None:
    """What the store has for these points, where no file gave it. Their files are due, to give theirs again."""
    query = f"UPDATE occurrences SET context = ? WHERE rowid = {_NEWEST.format('?')}"
    connection.executemany(query, ((context, point) for point, context in contexts.items()))
    files.read_again(connection, {row.file for row in newest(connection, contexts).values()})


def forget_dropped_vectors(connection: sqlite3.Connection) -> bool:
    """Returns whether any text has left the index since `clear_dropped`."""
    connection.execute(
        "DELETE FROM dropped WHERE EXISTS"
        " (SELECT 1 FROM occurrences WHERE point = dropped.point AND text = dropped.text)"
    )
    if not connection.execute("SELECT 1 FROM dropped").fetchone():
        return False
    # A writing that is cut again gives the same text another id.
    gone = "SELECT text FROM dropped EXCEPT SELECT text FROM occurrences WHERE text IN (SELECT text FROM dropped)"
    connection.execute(
        f"INSERT OR IGNORE INTO withdrawn SELECT text FROM ({gone}) WHERE text IN (SELECT digest(text) FROM judgments)"
    )
    connection.execute(f"DELETE FROM embeddings WHERE text IN ({gone} EXCEPT SELECT text FROM withdrawn)")
    return True


def withdrawn(connection: sqlite3.Connection) -> set[int]:
    """The hashes of judged texts that have left the index."""
    return {text for (text,) in connection.execute("SELECT text FROM withdrawn")}


def clear_dropped(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM dropped")
