"""Forgotten writers: their tombstones, and every row that goes with them."""

import sqlite3
from collections.abc import Iterable, Sequence

from symptomrank.ledger.corpus import forgotten_writers, revise
from symptomrank.ledger.database import among
from symptomrank.ledger.training import drop_writer
from symptomrank.records import Sentence
from symptomrank.text import digest, writer_of

_MARK = 0xFFFF
_FORGOTTEN = "FROM writers WHERE name IN (SELECT writer FROM forgotten)"


def bar_writer(connection: sqlite3.Connection, writer: str) -> tuple[int, int]:
    """Nothing of theirs is served once this commits. Returns how many sentences and judgments they had."""
    (sentences,) = connection.execute(
        "SELECT total(sentences) FROM writers WHERE name = ?", (writer,)
    ).fetchone()
    judged = connection.execute("SELECT id, text FROM judgments WHERE writer = ?", (writer,)).fetchall()
    bar_sentences(connection, [Sentence(id, text, writer) for id, text in judged])
    judgments = drop_writer(connection, writer)
    connection.executemany(
        "DELETE FROM withdrawn WHERE text = ? AND NOT EXISTS (SELECT 1 FROM judgments WHERE text = ?)",
        [(digest(text), text) for _, text in judged],
    )
    others = sum(
        connection.execute(f"DELETE FROM {table} WHERE writer = ?", (writer,)).rowcount
        for table in ("uploads", "embeddings")
    )
    connection.execute(
        "INSERT INTO forgotten (writer, erased, found) VALUES (?, 0, ?)"
        " ON CONFLICT DO UPDATE SET erased = 0, found = found OR excluded.found",
        (writer, bool(sentences or judgments or others)),
    )
    revise(connection)
    return int(sentences), judgments


def bar_sentences(connection: sqlite3.Connection, sentences: Iterable[Sentence]) -> None:
    """Forgotten writers' sentences, by their ids too, where those don't name the writer."""
    rows = [(digest(s.id), digest(s.text) & _MARK) for s in sentences if s.writer != writer_of(s.id)]
    if rows and connection.executemany("INSERT OR IGNORE INTO forgotten_points VALUES (?, ?)", rows).rowcount:
        _drop_barred_uploads(connection)


def allowed(connection: sqlite3.Connection, sentences: Sequence[Sentence]) -> list[bool]:
    """False for what is a forgotten writer's, also where it comes back without their name, as in an export."""
    writers = forgotten_writers(connection)
    if not writers:
        return [True] * len(sentences)
    points = [digest(each.id) for each in sentences]
    condition, values = among(points)
    marks = dict(
        connection.execute(f"SELECT point, mark FROM forgotten_points WHERE point {condition}", (values,))
    )

    def is_barred(sentence: Sentence, point: int) -> bool:
        # Rows that are numbered anew give the id to another text, under a writer of its own.
        return point in marks and (
            sentence.writer == writer_of(sentence.id) or marks[point] == digest(sentence.text) & _MARK
        )

    return [
        each.writer not in writers and not is_barred(each, p)
        for each, p in zip(sentences, points, strict=True)
    ]


def drop_sentences(connection: sqlite3.Connection) -> None:
    theirs = f"FROM occurrences WHERE writer IN (SELECT id {_FORGOTTEN})"
    dropped = connection.execute(f"DELETE {theirs} RETURNING point, text & {_MARK}").fetchall()
    connection.executemany("INSERT OR IGNORE INTO forgotten_points VALUES (?, ?)", dropped)
    _drop_barred_uploads(connection)
    connection.execute(f"DELETE {_FORGOTTEN}")
    connection.execute("DELETE FROM rankings")
    revise(connection)


def unerased(connection: sqlite3.Connection) -> list[str]:
    return [writer for (writer,) in connection.execute("SELECT writer FROM forgotten WHERE NOT erased")]


def set_erased(connection: sqlite3.Connection, writers: Iterable[str]) -> None:
    connection.executemany("UPDATE forgotten SET erased = 1 WHERE writer = ?", [(each,) for each in writers])
    revise(connection)


def set_found(connection: sqlite3.Connection, writers: Iterable[str]) -> None:
    connection.executemany("UPDATE forgotten SET found = 1 WHERE writer = ?", [(each,) for each in writers])


def was_found(connection: sqlite3.Connection, writer: str) -> bool:
    return bool(
        connection.execute("SELECT 1 FROM forgotten WHERE writer = ? AND found", (writer,)).fetchone()
    )


def held_writers(connection: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM writers WHERE sentences UNION SELECT writer FROM judgments"
    return [writer for (writer,) in connection.execute(query)]


def _drop_barred_uploads(connection: sqlite3.Connection) -> None:
    connection.execute(
        "DELETE FROM uploads WHERE EXISTS (SELECT 1 FROM forgotten_points WHERE point = digest(uploads.id)"
        " AND NOT EXISTS (SELECT 1 FROM occurrences WHERE occurrences.point = forgotten_points.point))"
    )
