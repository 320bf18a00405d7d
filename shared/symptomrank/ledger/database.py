"""One SQLite file, shared by any number of threads and processes."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from symptomrank.errors import InputError, UnavailableError
from symptomrank.ledger import migrations
from symptomrank.ledger.migrations import FORMAT_VERSION
from symptomrank.text import digest

_WAIT_SECONDS = 120

Identity = tuple[int, int]


class Database:
    """Reads as empty until the first write makes it, so that looking at a folder leaves nothing behind."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "ledger.sqlite"
        self._idle: list[tuple[Identity | None, sqlite3.Connection]] = []
        self._pinned: list[Identity | None] = []

    def identity(self) -> Identity | None:
        """Of the file that is at the ledger's path now, if any."""
        try:
            stat = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            stat = None
        identity = stat and (stat.st_dev, stat.st_ino)
        if any(each != identity for each in self._pinned):
            raise UnavailableError(f"{self._path} was deleted or replaced during this run. Run it again.")
        return identity

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """For work that relies on what it read earlier, and so must not go on in another ledger."""
        self._pinned.append(identity := self.identity())
        try:
            yield
        finally:
            self._pinned.remove(identity)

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
            if self.identity():
                with self._connection() as connection, connection:
                    connection.execute("BEGIN")
                    yield connection
            else:
                with closing(sqlite3.connect(":memory:")) as connection:
                    connection.deserialize(_empty())
                    yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends."""
        self.create()
        with self._explained(), self._connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def create(self) -> None:
        if self.identity():
            return
        folder, draft = self.folder, self._path.with_suffix(".new")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(folder.iterdir()):
                folder.chmod(0o700)
            with self._explained(), self._alone():
                if self._path.exists():
                    return
                draft.unlink(missing_ok=True)
                draft.touch(mode=0o600)
                with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                    connection.execute(
                        "PRAGMA synchronous = OFF"
                    )  # until the last step, which syncs the file
                    migrations.migrate(connection)
                    connection.execute("PRAGMA synchronous = FULL")
                    set_fact(connection, "id", uuid4().hex)
                    connection.execute("PRAGMA journal_mode = WAL")
                for suffix in ("-wal", "-shm"):  # A deleted ledger's log would be applied to the new one.
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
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
            self._idle.pop()[1].close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """One that is open on a deleted ledger would go on reading it, so those are let go."""
        identity, connection = self.identity(), None
        while connection is None:
            try:
                opened, connection = self._idle.pop()
            except IndexError:
                opened, connection = identity, self._connect()
            if opened != identity:
                connection.close()
                connection = None
        try:
            yield connection
        finally:
            self._idle.append((identity, connection))

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?mode=rw",
            _WAIT_SECONDS,
            uri=True,
            isolation_level=None,
            check_same_thread=False,
        )
        with ExitStack() as on_failure:
            on_failure.callback(connection.close)
            if (version := migrations.format_of(connection)) > FORMAT_VERSION:
                raise InputError(
                    f"{self.folder} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                    "Upgrade symptomrank."
                )
            if not version:
                raise sqlite3.DatabaseError("it is empty, or is not a ledger")
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000"
            )
            connection.create_function("digest", 1, digest, deterministic=True)
            if migrations.pending(connection):
                with self._alone():
                    migrations.migrate(connection)
            on_failure.pop_all()
        return connection

    def _alone(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self.folder / "create.lock")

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


@cache
def _empty() -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        migrations.migrate(connection)
        return connection.serialize()


def get_fact(connection: sqlite3.Connection, name: str) -> Any:
    row = connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def set_fact(connection: sqlite3.Connection, name: str, value: Any) -> None:
    connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))


def among(values: Sequence[int]) -> tuple[str, str]:
    """The SQL and the one parameter for `IN`, with any number of values."""
    return "IN (SELECT value FROM json_each(?))", json.dumps(values)
