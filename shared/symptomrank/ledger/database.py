"""One SQLite file, shared by any number of threads and processes."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from symptomrank.errors import InputError, UnavailableError

FORMAT_VERSION = 1
_WAIT_SECONDS = 120
_SCHEMA = Path(__file__).with_name("schema.sql")


class Database:
    """Reads as empty until the first write makes it, so that looking at a folder leaves nothing behind."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "ledger.sqlite"
        self._idle: list[sqlite3.Connection] = []

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with self.read() as connection:
            return connection.execute(sql, parameters).fetchall()

    def fact(self, name: str) -> Any:
        with self.read() as connection:
            return get_fact(connection, name)

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """Every query inside sees the same moment."""
        with self._explained():
            if self._idle or self._path.exists():
                with self._connection() as connection, connection:
                    connection.execute("BEGIN")
                    yield connection
            else:
                with closing(sqlite3.connect(":memory:")) as connection:
                    connection.executescript(_SCHEMA.read_text())
                    yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends."""
        self.create()
        with self._explained(), self._connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def create(self) -> None:
        if self._idle or self._path.exists():
            return
        from filelock import FileLock

        folder, draft = self._path.parent, self._path.with_suffix(".new")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(folder.iterdir()):
                folder.chmod(0o700)
            with self._explained(), FileLock(folder / "create.lock"):
                if self._path.exists():
                    return
                draft.unlink(missing_ok=True)
                draft.touch(mode=0o600)
                with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                    connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA.read_text()}")
                    set_fact(connection, "id", uuid4().hex)
                    connection.executescript(
                        f"PRAGMA user_version = {FORMAT_VERSION}; PRAGMA journal_mode = WAL"
                    )
                draft.rename(self._path)
        except OSError as error:
            raise InputError(
                f"Can't make the data folder {folder}: {error.strerror}. Set SYMPTOMRANK_DATA to another."
            ) from None

    def scrub(self) -> None:
        """Leave no trace of deleted rows, in the file or in its write-ahead log."""
        with self._explained(), self._connection() as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("another program keeps it open for reading")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            yield connection
        finally:
            self._idle.append(connection)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            connection.close()
            raise InputError(
                f"{self._path.parent} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade symptomrank."
            )
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000"
        )
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.OperationalError as error:
            raise UnavailableError(
                f"Can't use {self._path}: {error}. Put that right, and try again."
            ) from None
        except sqlite3.DatabaseError as error:
            raise UnavailableError(f"{self._path} is damaged: {error}. Restore it from a backup.") from None


def get_fact(connection: sqlite3.Connection, name: str) -> Any:
    row = connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def set_fact(connection: sqlite3.Connection, name: str, value: Any) -> None:
    connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))


def among(values: Sequence[int]) -> tuple[str, str]:
    """The SQL and the one parameter for `IN`, with any number of values."""
    return "IN (SELECT value FROM json_each(?))", json.dumps(values)
