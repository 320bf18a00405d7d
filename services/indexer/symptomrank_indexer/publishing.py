"""When readers learn of new sentences. A new revision retires their cached rankings, so it is not done lightly."""

import time
from collections.abc import Sequence
from contextlib import suppress

from symptomrank.errors import NotReadyError
from symptomrank.ledger.corpus import Corpus, count_sentences, is_unpublished, mark_unpublished
from symptomrank.ledger.database import among
from symptomrank.methods import DEFAULT_METHOD, METHODS, method
from symptomrank.workspace import Workspace
from symptomrank_indexer.files import File, any_pending
from symptomrank_indexer.report import Report

_LARGE = 100_000
"""From this size on, rankings are made before a revision is published, so that no reader waits for them."""
_PAUSE_SECONDS = 20
_BYTES_A_SENTENCE = 200


class Publisher:
    def __init__(self, workspace: Workspace, report: Report) -> None:
        self._ranker, self._db, self._report = workspace.parts.ranker, workspace.parts.db, report
        self._due = time.monotonic() + _PAUSE_SECONDS
        self._elsewhere = 0
        self.expected = 0.0
        """How many sentences the files of this run hold: an estimate until they are read."""
        self.unknown = 0.0
        """How many of those the ledger lacked when the run began."""

    def expect(self, files: Sequence[File]) -> None:
        """Tell readers that the index is unfinished."""
        condition, ids = among([file.id for file in files])
        with self._db.read() as connection:
            (known,) = connection.execute(
                f"SELECT count(*) FROM occurrences WHERE file {condition}", (ids,)
            ).fetchone()
            self._elsewhere = max(0, count_sentences(connection) - known)
        self.expected = max(known, sum(file.size for file in files) / _BYTES_A_SENTENCE)
        self.unknown = self.expected - known
        with self._db.write() as connection:
            corpus = Corpus.read(connection)
            corpus._replace(complete=False, coverage=self._coverage(corpus.sentences)).publish(connection)

    def publish_if_due(self) -> None:
        with self._db.read() as connection:
            is_empty = not Corpus.read(connection).sentences
        if is_empty or time.monotonic() > self._due:
            self.publish()

    def publish(self, stopped: bool = False) -> None:
        started = time.monotonic()
        with self._db.read() as connection:
            before, changed = Corpus.read(connection), is_unpublished(connection)
            corpus = before.revised(connection) if changed else before
            complete = not stopped and not any_pending(connection)
        coverage = 1.0 if complete else self._coverage(corpus.sentences, before)
        corpus = corpus._replace(complete=complete, coverage=coverage)
        if changed and not stopped and corpus.sentences >= _LARGE:
            with suppress(NotReadyError):
                always = method(DEFAULT_METHOD) if complete and self._report.added >= _LARGE else None
                self._ranker.prepare([each for each in METHODS if not each.slow], corpus, always)
        with self._db.write() as connection:
            # A writer who was forgotten meanwhile may be in what was just prepared.
            if Corpus.read(connection).revision != before.revision:
                corpus = corpus.revised(connection)
            corpus.publish(connection)
            mark_unpublished(connection, False)
        self._due = time.monotonic() + max(_PAUSE_SECONDS, 30 * (time.monotonic() - started))

    def _coverage(self, sentences: int, before: Corpus | None = None) -> float:
        if before and not self.expected:
            return before.coverage
        return min(0.999, round(sentences / max(1, self._elsewhere + self.expected), 3))
