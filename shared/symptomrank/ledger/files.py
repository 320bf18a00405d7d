"""The files that `index` was given, and how far each is read."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from symptomrank.ledger.database import Database, among
from symptomrank.paths import key_of

State = Literal["unfinished", "failed", "clashed", "taken", "due", "removed"]
"""`clashed` was read to its end, with ids that were refused. `due` was taken, and is to be read again."""

UNREAD = "state IN ('unfinished', 'failed')"
"""The files that keep the index from being complete."""

_HAS_SENTENCES = "EXISTS (SELECT 1 FROM occurrences WHERE file = files.id)"


class Fingerprint(NamedTuple):
    size: int = 0
    modified: int | None = None
    changed: int | None = None
    """The change time is in it, since a copy can keep both the size and the modification time."""


class KnownFile(NamedTuple):
    id: int
    path: Path
    """With its links followed."""
    names: list[Path]
    state: State
    gone: bool
    fingerprint: Fingerprint
    options: str | None


class Begun(NamedTuple):
    id: int
    scan: int
    last_seen: Fingerprint
    taken_size: int


def known_files(connection: sqlite3.Connection) -> list[KnownFile]:
    names = defaultdict(list)
    for name, file in connection.execute("SELECT name, file FROM file_names"):
        names[file].append(_path(name))
    rows = connection.execute("SELECT id, path, state, gone, options, size, modified, changed FROM files")
    return [
        KnownFile(id, _path(path), names[id] or [_path(path)], state, bool(gone), Fingerprint(*stat), options)
        for id, path, state, gone, options, *stat in rows
    ]


def is_indexed(db: Database, path: Path) -> bool:
    return bool(db.rows(f"SELECT 1 FROM files WHERE path = ? AND {_HAS_SENTENCES}", (key_of(path),)))


def path_of(connection: sqlite3.Connection, id: int) -> Path:
    return _path(connection.execute("SELECT path FROM files WHERE id = ?", (id,)).fetchone()[0])


def options_of(connection: sqlite3.Connection, id: int) -> str:
    return connection.execute("SELECT options FROM files WHERE id = ?", (id,)).fetchone()[0] or ""


def is_gone(connection: sqlite3.Connection, id: int) -> bool:
    return bool(connection.execute("SELECT gone FROM files WHERE id = ?", (id,)).fetchone()[0])


def any_unread(connection: sqlite3.Connection) -> bool:
    return connection.execute(f"SELECT 1 FROM files WHERE {UNREAD}").fetchone() is not None


def unread_sizes(connection: sqlite3.Connection) -> list[tuple[int, int]]:
    """For each file that is not read to its end: its bytes, and its sentences so far."""
    return connection.execute(
        f"SELECT size, (SELECT count(*) FROM occurrences WHERE file = files.id) FROM files WHERE {UNREAD}"
    ).fetchall()


def to_read(connection: sqlite3.Connection) -> set[int]:
    return {id for (id,) in connection.execute("SELECT id FROM files WHERE state IN ('due', 'unfinished')")}


def add(connection: sqlite3.Connection, path: Path) -> int:
    query = "INSERT INTO files (path, state) VALUES (?, 'unfinished')"
    return connection.execute(query, (os.fsencode(path),)).lastrowid or 0


def name(connection: sqlite3.Connection, id: int, given: Path) -> None:
    connection.execute("INSERT OR REPLACE INTO file_names VALUES (?, ?)", (os.fsencode(given), id))


def relocate(connection: sqlite3.Connection, id: int, path: Path) -> None:
    connection.execute("UPDATE files SET path = ?, changed = NULL WHERE id = ?", (os.fsencode(path), id))


def begin(connection: sqlite3.Connection, id: int, size: int) -> Begun:
    scan, taken_size, *seen = connection.execute(
        "SELECT scan + 1, taken_size, size, modified, changed FROM files WHERE id = ?", (id,)
    ).fetchone()
    connection.execute(
        "UPDATE files SET scan = ?, state = 'unfinished', gone = 0, error = NULL, size = ? WHERE id = ?",
        (scan, size, id),
    )
    return Begun(id, scan, Fingerprint(*seen), taken_size)


def end(
    connection: sqlite3.Connection,
    id: int,
    state: State,
    seen: Fingerprint,
    options: str,
    error: str | None,
    broken: int = 0,
) -> None:
    connection.execute(
        "UPDATE files SET state = ?, size = ?, modified = ?, changed = ?, options = ?, error = ?, broken = ?"
        " WHERE id = ?",
        (state, *seen, options, error and error.encode(errors="backslashreplace").decode(), broken, id),
    )


def set_whole(
    connection: sqlite3.Connection, id: int, size: int, first: int | None, last: int | None
) -> None:
    connection.execute(
        "UPDATE files SET taken_size = ?, first = ?, last = ? WHERE id = ?", (size, first, last, id)
    )


def gone_with_same_end(
    connection: sqlite3.Connection, id: int, first: int | None, last: int | None
) -> list[tuple[int, Path]]:
    """The gone files that began or ended as this one does, if this one was never taken before."""
    rows = connection.execute(
        "SELECT id, path FROM (SELECT * FROM files WHERE gone AND first = :first"
        " UNION SELECT * FROM files WHERE gone AND last = :last)"
        " WHERE state != 'removed' AND NOT (SELECT taken_size FROM files WHERE id = :id)",
        {"first": first, "last": last, "id": id},
    )
    return [(other, _path(path)) for other, path in rows]


def set_gone(connection: sqlite3.Connection, ids: Sequence[int], gone: bool) -> None:
    condition, values = among(ids)
    connection.execute(f"UPDATE files SET gone = ? WHERE id {condition}", (gone, values))


def read_again(connection: sqlite3.Connection, ids: Iterable[int], state: State = "due") -> None:
    condition, values = among(list(ids))
    query = f"UPDATE files SET state = ? WHERE state IN ('taken', 'due') AND id {condition}"
    connection.execute(query, (state, values))


def set_removed(connection: sqlite3.Connection, id: int, seen: Fingerprint) -> None:
    connection.execute("DELETE FROM occurrences WHERE file = ?", (id,))
    set_whole(connection, id, 0, None, None)
    end(connection, id, "removed", seen, "", None)


def delete(connection: sqlite3.Connection, id: int) -> None:
    """With its sentences, as if it had never been indexed."""
    for table, column in ("occurrences", "file"), ("file_names", "file"), ("files", "id"):
        connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (id,))


def gone_and_empty(connection: sqlite3.Connection) -> list[tuple[int, Path, State]]:
    rows = connection.execute(f"SELECT id, path, state FROM files WHERE gone AND NOT {_HAS_SENTENCES}")
    return [(id, _path(path), state) for id, path, state in rows]


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def first_paths(db: Database, count: int) -> list[Path]:
    """Of the files whose sentences are in the index."""
    rows = db.rows(f"SELECT path FROM files WHERE {_HAS_SENTENCES} LIMIT ?", (count,))
    return [_path(path) for (path,) in rows]
