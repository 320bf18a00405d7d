"""The state of the corpus, as the indexer last published it to readers."""

import sqlite3
from typing import NamedTuple
from uuid import uuid4

from symptomrank.ledger.database import Database, get_fact, set_fact
from symptomrank.text import digest_of


class Corpus(NamedTuple):
    revision: str = ""
    """Rankings are cached under it. Random, so that one lost in a crash is never used again."""
    sentences: int = 0
    complete: bool = True
    coverage: float = 1.0
    content: int = 0

    @property
    def digest(self) -> str:
        """Of the ids and their texts, so it is the same after a rebuild."""
        return digest_of([self.sentences, self.content])

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> "Corpus":
        return cls(**get_fact(connection, "corpus") or {})

    def revised(self, connection: sqlite3.Connection) -> "Corpus":
        (content,) = connection.execute("SELECT coalesce(sum(content), 0) FROM writers").fetchone()
        return self._replace(
            revision=uuid4().hex[:16], sentences=count_sentences(connection), content=content
        )

    def publish(self, connection: sqlite3.Connection) -> None:
        set_fact(connection, "corpus", self._asdict())


def revise(connection: sqlite3.Connection) -> None:
    """Retire every cached ranking."""
    Corpus.read(connection).revised(connection).publish(connection)


def mark_unpublished(connection: sqlite3.Connection, unpublished: bool = True) -> None:
    """Set before the store is changed, so that a run that is cut short still owes readers a revision."""
    set_fact(connection, "unpublished", unpublished)


def is_unpublished(connection: sqlite3.Connection) -> bool:
    return bool(get_fact(connection, "unpublished"))


def count_sentences(connection: sqlite3.Connection) -> int:
    count: int = connection.execute("SELECT coalesce(sum(sentences), 0) FROM writers").fetchone()[0]
    return count


def unfinished_share(sentences: float, of: float) -> float:
    """The coverage of an unfinished index, which must not be rounded to 100%."""
    return min(0.99, round(sentences / max(1, of), 3))


def holds_sentences(db: Database) -> bool:
    return bool(db.rows("SELECT 1 FROM occurrences LIMIT 1"))


def lowest_points(db: Database, count: int) -> list[tuple[int, int]]:
    """Each with the hash of its text."""
    return db.rows(
        "SELECT DISTINCT point, text FROM occurrences INDEXED BY occurrences_by_point"
        " WHERE stored AND writer NOT IN (SELECT id FROM writers JOIN forgotten ON name = forgotten.writer)"
        " ORDER BY point LIMIT ?",
        (count,),
    )


def is_preprocessed(connection: sqlite3.Connection) -> bool:
    return bool((get_fact(connection, "preprocess") or {}).get("filled"))


def forgotten_writers(connection: sqlite3.Connection) -> set[str]:
    return {writer for (writer,) in connection.execute("SELECT writer FROM forgotten")}
