"""Which files are new or changed, and the ledger's record of each reading."""

import os
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from symptomrank.errors import InputError
from symptomrank.formats.corpus import find_files
from symptomrank.ledger.corpus import PENDING
from symptomrank.records import Columns
from symptomrank.workspace.parts import Parts
from symptomrank_indexer.report import Report


@dataclass(slots=True, eq=False)
class File:
    path: Path
    size: int
    id: int
    scan: int
    """Numbers this reading. A row that it never sees is a sentence that the file no longer has."""
    fingerprint: str | None = None
    """Set at the end of a reading, unless the file changed meanwhile."""
    error: str | None = None
    conflicts: list[str] = field(default_factory=list)


def fingerprint(path: Path, columns: Columns) -> str:
    """The change time is in it, since a copy can keep both the size and the modification time."""
    try:
        stat = path.stat()
    except OSError:
        return "unreadable"
    # Two writes within one tick of the file system's clock look alike, so let the tick pass.
    tick = 0.02 if stat.st_ctime_ns % 10**9 else 2.0
    if 0 <= (age := time.time() - stat.st_ctime) < tick:
        time.sleep(tick - age)
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {sorted((columns or {}).items())}"


def changed_files(folder: Parts, paths: Sequence[Path], columns: Columns, report: Report) -> list[Path]:
    found: dict[bytes, Path] = {}
    for path in paths:
        try:
            listing = find_files([path])
        except InputError as error:
            report.errors[path] = str(error)
            continue
        report.skipped_files += listing.skipped
        found.update((_key(file), file) for file in listing.files)
    taken, store = (
        dict(folder.db.rows("SELECT path, fingerprint FROM files")),
        _key(folder.db.folder / "qdrant"),
    )
    found = {key: file for key, file in found.items() if not key.startswith(store + b"/")}
    changed = [file for key, file in found.items() if taken.get(key) != fingerprint(file, columns)]
    report.unchanged_files = len(found) - len(changed)
    return changed


def begin(connection: sqlite3.Connection, path: Path) -> File:
    id, scan = connection.execute(
        "INSERT INTO files (path, scan) VALUES (?, 1) ON CONFLICT DO"
        " UPDATE SET scan = scan + 1, fingerprint = NULL, error = NULL RETURNING id, scan",
        (_key(path),),
    ).fetchone()
    try:
        return File(path, path.stat().st_size, id, scan)
    except OSError:  # Reading it will say why.
        return File(path, 0, id, scan)


def finish(connection: sqlite3.Connection, file: File, report: Report) -> None:
    """Only a file that was read to its end, and held still, may drop sentences."""
    if file.fingerprint is None:
        report.put_off.append(file.path)
        return
    error = file.error
    if not error:
        _sweep(connection, file)
        if file.conflicts:
            more = f" {len(file.conflicts) - 1:,} more ids clash too." if file.conflicts[1:] else ""
            error = f"{file.path}: {file.conflicts[0]}{more} Give each sentence an id of its own."
    if error:
        report.errors[file.path] = error = error.encode(errors="replace").decode()
        connection.execute("UPDATE files SET error = ? WHERE id = ?", (error, file.id))
    else:
        report.files += 1
        connection.execute("UPDATE files SET fingerprint = ? WHERE id = ?", (file.fingerprint, file.id))


def give_up_on_missing(connection: sqlite3.Connection) -> None:
    """An unfinished or bad file that is gone keeps its sentences, and is no longer waited for."""
    for id, path in connection.execute("SELECT id, path FROM files WHERE fingerprint IS NULL").fetchall():
        if not is_there(Path(os.fsdecode(path))):
            connection.execute("UPDATE files SET fingerprint = 'gone', error = NULL WHERE id = ?", (id,))
    connection.execute(
        "DELETE FROM files WHERE fingerprint = 'gone' AND NOT EXISTS (SELECT 1 FROM occurrences WHERE file = files.id)"
    )


def is_there(path: Path) -> bool:
    """As a file to read, or as something that can't be read and must still be reported."""
    return os.path.lexists(path) and not (os.path.isdir(path) and os.access(path, os.R_OK))  # noqa: PTH112


def _sweep(connection: sqlite3.Connection, file: File) -> None:
    """Drop what the file no longer has. Where it gave a shared sentence its neighbours, the other file is due again."""
    others = connection.execute(
        "UPDATE occurrences SET context = 0 WHERE rowid IN (SELECT other.rowid FROM occurrences AS own"
        " CROSS JOIN occurrences AS other ON other.point = own.point AND other.context != own.context"
        " WHERE own.file = ? AND own.scan != ?) RETURNING file",
        (file.id, file.scan),
    ).fetchall()
    connection.executemany(
        "UPDATE files SET fingerprint = 'due' WHERE id = ? AND fingerprint NOT NULL", set(others)
    )
    connection.execute("DELETE FROM occurrences WHERE file = ? AND scan != ?", (file.id, file.scan))


def _key(path: Path) -> bytes:
    """Unlike `Path.resolve`, it never raises, even on a link to itself."""
    return os.fsencode(os.path.realpath(path))


def any_pending(connection: sqlite3.Connection) -> bool:
    return connection.execute(f"SELECT 1 FROM files WHERE {PENDING}").fetchone() is not None


def path_of(connection: sqlite3.Connection, id: int) -> Path:
    return Path(os.fsdecode(connection.execute("SELECT path FROM files WHERE id = ?", (id,)).fetchone()[0]))
