"""When readers learn of new sentences. A new revision retires their cached rankings, so it is not done lightly."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from symptomrank.errors import NotReadyError
from symptomrank.ledger import files, occurrences
from symptomrank.ledger.corpus import (
    Corpus,
    count_sentences,
    is_unpublished,
    mark_unpublished,
    unfinished_share,
)
from symptomrank.ledger.database import Database
from symptomrank_indexer.files import File

LARGE = 100_000
"""From this size on, rankings are made before a revision is published, so that no reader waits for them."""
_PAUSE_SECONDS = 20
_BYTES_A_SENTENCE = 200


class Publisher:
    def __init__(self, db: Database, prepare: Callable[[Corpus], None] = lambda corpus: None) -> None:
        self._db, self._prepare = db, prepare
        self._due = time.monotonic() + _PAUSE_SECONDS
        self._elsewhere = 0
        self.expected = 0.0
        """How many sentences the files of this run hold: an estimate until they are read."""
        self.unknown = 0.0
        """How many of those the ledger lacked when the run began."""

    def begin(self, connection: sqlite3.Connection, work: Sequence[File]) -> None:
        """Tell readers that the index is unfinished, in the transaction that makes it so."""
        known = occurrences.count_in(connection, [file.id for file in work])
        self._elsewhere = max(0, count_sentences(connection) - known)
        self.expected = max(known, sum(file.size for file in work) / _BYTES_A_SENTENCE)
        self.unknown = self.expected - known
        corpus = Corpus.read(connection)
        coverage = unfinished_share(corpus.sentences, self._elsewhere + self.expected)
        corpus._replace(complete=False, coverage=coverage).publish(connection)

    def publish_if_due(self) -> None:
        with self._db.read() as connection:
            is_empty = not Corpus.read(connection).sentences
        if is_empty or time.monotonic() > self._due:
            self.publish(midway=True)

    def publish(self, midway: bool = False, stopped: bool = False) -> None:
        started = time.monotonic()
        with self._db.read() as connection:
            before, changed = Corpus.read(connection), is_unpublished(connection)
            corpus = before.revised(connection) if changed else before
            complete = not stopped and not files.any_unread(connection)
            if complete:
                coverage = 1.0
            elif midway or stopped:
                coverage = unfinished_share(corpus.sentences, self._elsewhere + self.expected)
            else:
                lacking = sum(
                    max(0, size / _BYTES_A_SENTENCE - held) for size, held in files.unread_sizes(connection)
                )
                coverage = unfinished_share(corpus.sentences, corpus.sentences + lacking)
        corpus = corpus._replace(complete=complete, coverage=coverage)
        if corpus == before:
            return
        if changed and not stopped and corpus.sentences >= LARGE:
            with suppress(NotReadyError):
                self._prepare(corpus)
        with self._db.write() as connection:
            # A writer who was forgotten meanwhile may be in what was just prepared.
            if Corpus.read(connection).revision != before.revision:
                corpus = corpus.revised(connection)
            corpus.publish(connection)
            mark_unpublished(connection, False)
        self._due = time.monotonic() + max(_PAUSE_SECONDS, 30 * (time.monotonic() - started))
