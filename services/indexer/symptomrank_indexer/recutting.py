"""A writing that is cut in another way gets new ids. Its unchanged sentences keep their vectors and verdicts."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from symptomrank.corpus.payloads import sentence_of
from symptomrank.formats.prose import is_placeholder
from symptomrank.language.first_person import preprocess
from symptomrank.ledger import occurrences, references
from symptomrank.ledger.database import Database
from symptomrank.records import Sentence, Vectors
from symptomrank.store.protocol import Store
from symptomrank_indexer.files import File
from symptomrank_indexer.planning import Entry

_MADE_ID = re.compile(r"(.*)(?:_[0-9a-f]{16}|\.[0-9a-f]{8})_\d+")
"""An id that we made, and its part before the hash."""


class EarlierVectors:
    """The vectors of what a file held before this reading, found by their text."""

    def __init__(self, db: Database, store: Store, preprocessed: bool) -> None:
        self._db, self._store, self._preprocessed = db, store, preprocessed
        self._held: dict[int, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}

    def of(self, entries: Sequence[Entry]) -> dict[str, Vectors]:
        wanted = dict(self._points(entries))
        found = self._store.retrieve("sentences", list(wanted), vectors=True) if wanted else []
        points = [each for each in found if each.payload["text"] == wanted[each.id]]
        vectors = {wanted[each.id]: np.asarray(each.vector) for each in points}
        if self._preprocessed and points:
            for each in self._store.retrieve("preprocessed", [each.id for each in points], vectors=True):
                if form := preprocess(wanted[each.id]):
                    vectors[form] = np.asarray(each.vector)
        return vectors

    def let_go(self, file: File) -> None:
        self._held.pop(file.id, None)

    def _points(self, entries: Sequence[Entry]) -> Iterator[tuple[int, str]]:
        for entry in entries:
            if entry.file.taken_size and _MADE_ID.fullmatch(entry.sentence.id):
                texts, points = self._of_file(entry.file)
                if (at := texts.searchsorted(entry.text)) < len(texts) and texts[at] == entry.text:
                    yield int(points[at]), entry.sentence.text

    def _of_file(self, file: File) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        if file.id not in self._held:
            with self._db.read() as connection:
                rows = np.fromiter(occurrences.texts_in(connection, file.id), np.dtype((np.int64, 2)))
            order = rows[:, 0].argsort()
            self._held[file.id] = rows[order, 0], rows[order, 1]
        return self._held[file.id]


def move_verdicts(connection: sqlite3.Connection, store: Store, file: File) -> None:
    """Call it when the file is stored to its end, and before what it no longer has is dropped."""
    if not file.taken_size or not (leaving := dict(references.leaving(connection, file.id, file.scan))):
        return
    arrived = occurrences.seen_with_texts(connection, file.id, file.scan, list(leaving.values()))
    heirs: defaultdict[str, list[Sentence]] = defaultdict(list)
    for point in store.retrieve("sentences", arrived):
        heirs[point.payload["text"]].append(sentence_of(point.payload))
    moves = []
    for point in store.retrieve("sentences", list(leaving)):
        old = sentence_of(point.payload)
        if likely := [new for new in heirs[old.text] if _may_be(old, new, file)]:
            heir = max(likely, key=lambda new: _likeness(old, new))
            heirs[old.text].remove(heir)
            moves.append((old, heir))
    references.move(connection, moves)


def _may_be(old: Sentence, new: Sentence, file: File) -> bool:
    """Not another writer's, nor of another writing. A row that named no writer may name one now."""
    had_no_writer = is_placeholder(old.writer) or file.path.name.startswith(f"{old.writer}.")
    is_same = old.writing in ("", new.writing) and old.date in ("", new.date)
    return bool(_MADE_ID.fullmatch(old.id)) and is_same and (old.writer == new.writer or had_no_writer)


def _likeness(old: Sentence, new: Sentence) -> tuple[bool, int]:
    stems = {_MADE_ID.sub(r"\1", each.id) for each in (old, new)}
    return len(stems) == 1, (old.pre == new.pre) + (old.post == new.post)
