"""The one loop that takes sentences in: later batches are read and embedded while an earlier one is stored."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import wait
from itertools import compress
from typing import NamedTuple

import numpy as np

from symptomrank.corpus.payloads import payload_of
from symptomrank.language.first_person import preprocess
from symptomrank.ledger import erasure, occurrences
from symptomrank.ledger.database import Database
from symptomrank.store.protocol import Store
from symptomrank_indexer import files, planning, preprocessed
from symptomrank_indexer.clearing import clear_out
from symptomrank_indexer.embedding import Embedder, Promises, RecentVectors
from symptomrank_indexer.planning import Entry, Plan
from symptomrank_indexer.reading import Batch
from symptomrank_indexer.recutting import EarlierVectors, move_verdicts
from symptomrank_indexer.report import Report


class _Begun(NamedTuple):
    batch: Batch
    entries: list[Entry]
    promises: Promises


class Ingest:
    def __init__(self, db: Database, store: Store, embedder: Embedder, report: Report) -> None:
        self._db, self._store, self._report = db, store, report
        self._width = embedder.width
        self._vectors = RecentVectors(embedder)
        self._preprocess = bool(db.fact("preprocess"))
        self._earlier = EarlierVectors(db, store, self._preprocess)

    def take(self, batches: Iterable[Batch], picked: bool = False) -> Iterator[Batch]:
        """Yields each batch once it is safe on disk. `picked` sentences come out of turn, and finish no file."""
        begun: deque[_Begun] = deque()
        for batch in batches:
            begun.append(self._begin(batch))
            if len(begun) > self._width:
                yield self._commit(begun.popleft(), picked)
        while begun:
            yield self._commit(begun.popleft(), picked)

    def _begin(self, batch: Batch) -> _Begun:
        entries = list(map(Entry.of, batch.sentences, batch.files))
        with self._db.read() as connection:
            new = planning.unstored(connection, entries)
            new = list(compress(new, erasure.allowed(connection, [entry.sentence for entry in new])))
        texts = [entry.sentence.text for entry in new]
        if self._preprocess:
            texts += [form for text in texts if (form := preprocess(text))]
        return _Begun(batch, entries, self._vectors.order(texts, self._earlier.of(new)))

    def _commit(self, begun: _Begun, picked: bool) -> Batch:
        report, (batch, entries, promises) = self._report, begun
        wait({future for future, _ in promises.values()})
        with self._db.write() as connection:
            allowed = erasure.allowed(connection, batch.sentences)
            erasure.bar_sentences(connection, compress(batch.sentences, (not each for each in allowed)))
            wanted = list(compress(entries, allowed))
            plan = planning.record(connection, wanted, picked)
        if plan.upserts:
            self._write(plan, promises)
        with self._db.write() as connection:
            occurrences.mark_stored(connection)
            if not picked:
                report.empty += batch.empty
                report.forgotten += len(entries) - len(wanted)
                for entry in entries:
                    entry.file.first, entry.file.last = entry.file.first or entry.mark, entry.mark
                for file in batch.ended:
                    self._earlier.let_go(file)
                    if file.is_settled and not file.error:
                        move_verdicts(connection, self._store, file)
                    files.finish(connection, file, report)
        report.added += plan.added
        report.removed += clear_out(self._db, self._store)
        return batch

    def _write(self, plan: Plan, promises: Promises) -> None:
        """A sentence whose text is stored already keeps its vector."""
        store, sentences = self._store, plan.upserts
        unpromised = [point for point, sentence in sentences.items() if sentence.text not in promises]
        vectors = {
            point.id: point.vector
            for point in store.retrieve("sentences", unpromised, vectors=True)
            if point.payload["text"] == sentences[point.id].text
        }
        texts = {point: sentence.text for point, sentence in sentences.items() if point not in vectors}
        vectors.update(zip(texts, self._vectors.collect(list(texts.values()), promises), strict=True))
        store.delete("sentences", plan.rewritten)
        matrix = np.array([vectors[point] for point in sentences], np.float32)
        store.upsert("sentences", list(sentences), matrix, list(map(payload_of, sentences.values())))
        if self._preprocess:
            embedded = {point: sentences[point] for point in texts}
            preprocessed.write(store, embedded, lambda forms: self._vectors.collect(forms, promises))
            preprocessed.relabel(
                store, {point: each for point, each in sentences.items() if point not in texts}
            )
        store.flush()
