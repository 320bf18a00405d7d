"""The indexed sentences. All text is read through here, so a forgotten writer is left out at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from symptomrank.corpus.payloads import sentence_of
from symptomrank.errors import NotReadyError
from symptomrank.ledger.corpus import Corpus, forgotten_writers, holds_sentences, lowest_points
from symptomrank.ledger.database import Database
from symptomrank.ledger.occurrences import withdrawn
from symptomrank.records import Sentence, Vectors
from symptomrank.store.protocol import Point, Searchable
from symptomrank.text import digest, digest_of

BACKGROUND_SIZE = 5000


class Sample(NamedTuple):
    sentences: list[Sentence]
    vectors: Vectors
    digest: str


class CorpusReader:
    """Safe to share between threads."""

    def __init__(self, db: Database, store: Searchable) -> None:
        self._db = db
        self.store = store
        self._background: Sample | None = None

    def over(self, store: Searchable) -> "CorpusReader":
        """A reader of other points, which leaves out the same writers."""
        return CorpusReader(self._db, store)

    def points(self, ids: Sequence[int], vectors: bool = False) -> list[Point]:
        """Those that exist, in the order asked."""
        if not ids:
            return []
        points = self.store.retrieve("sentences", ids, vectors)
        forgotten = self.forgotten()
        return [point for point in points if point.payload["writer"] not in forgotten]

    def sentences(self, ids: Iterable[str]) -> list[Sentence]:
        if not holds_sentences(self._db):  # Opening the store would make one.
            return []
        return [sentence_of(point.payload) for point in self.points([digest(id) for id in ids])]

    def showable(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Of judged sentences, those that were not edited out of the corpus or removed from it."""
        with self._db.read() as connection:
            hidden = withdrawn(connection)
        return [each for each in sentences if digest(each.text) not in hidden]

    def forgotten(self) -> set[str]:
        with self._db.read() as connection:
            return forgotten_writers(connection)

    def sample(self, size: int) -> Sample:
        """The sentences with the lowest point ids: a uniform sample that no order of commands changes."""
        points = self.points([point for point, _ in lowest_points(self._db, size)], vectors=True)
        return Sample(
            [sentence_of(point.payload) for point in points],
            np.array([point.vector for point in points], np.float32),
            # Of what came back, in case the indexer wrote in between.
            digest_of([(point.id, digest(point.payload["text"])) for point in points]),
        )

    def background(self) -> Sample:
        """The sample that gives a head its negatives."""
        kept = self._background
        if kept is None or kept.digest != digest_of(lowest_points(self._db, BACKGROUND_SIZE)):
            self._background = kept = self.sample(BACKGROUND_SIZE)
        return kept

    def require_sentences(self, corpus: Corpus | None = None) -> None:
        if corpus is None:
            with self._db.read() as connection:
                corpus = Corpus.read(connection)
        if not corpus.sentences:
            wait = "" if corpus.complete else ", or wait if it is running now"
            raise NotReadyError(
                f"The index in {self._db.folder} is empty. Run `symptomrank index PATH` first{wait}."
            )
