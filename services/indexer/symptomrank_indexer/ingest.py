"""The one loop that takes sentences in: later batches are read and embedded while an earlier one is stored."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import wait
from typing import NamedTuple

from symptomrank.corpus.payloads import payload_of
from symptomrank.language.first_person import preprocess
from symptomrank.ledger.corpus import forgotten_writers
from symptomrank.workspace.parts import Parts
from symptomrank_indexer import files, occurrences, preprocessed
from symptomrank_indexer.embedding import Embedder, Promises, RecentVectors
from symptomrank_indexer.occurrences import Entry
from symptomrank_indexer.reading import Batch
from symptomrank_indexer.report import Report


class _Begun(NamedTuple):
    batch: Batch
    entries: list[Entry]
    promises: Promises


class Ingest:
    def __init__(self, folder: Parts, embedder: Embedder, report: Report) -> None:
        self._folder = folder
        self._report = report
        self._width = embedder.width
        self._vectors = RecentVectors(embedder)
        self._preprocess = bool(folder.db.fact("preprocess"))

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
        with self._folder.db.read() as connection:
            new, forgotten = occurrences.unstored(connection, entries), forgotten_writers(connection)
        texts = [entry.sentence.text for entry in new if entry.sentence.writer not in forgotten]
        if self._preprocess:
            texts += [form for text in texts if (form := preprocess(text))]
        return _Begun(batch, entries, self._vectors.order(texts))

    def _commit(self, begun: _Begun, picked: bool) -> Batch:
        folder, report, (batch, entries, promises) = self._folder, self._report, begun
        if promises:
            folder.store.ping()  # the store starts while the first batch is embedded
            wait({future for future, _ in promises.values()})
        with folder.db.write() as connection:
            forgotten = forgotten_writers(connection)
            wanted = [entry for entry in entries if entry.sentence.writer not in forgotten]
            plan = occurrences.record(connection, wanted, picked)
        if plan.upserts:
            sentences = list(plan.upserts.values())
            vectors = self._vectors.collect([sentence.text for sentence in sentences], promises)
            payloads = list(map(payload_of, sentences))
            folder.store.upsert("sentences", list(plan.upserts), vectors, payloads)
            if self._preprocess:
                texts = {point: sentence.text for point, sentence in plan.upserts.items()}
                preprocessed.write(folder, texts, lambda forms: self._vectors.collect(forms, promises))
            folder.store.flush()
        with folder.db.write() as connection:
            occurrences.mark_stored(connection)
            if not picked:
                report.empty += batch.empty
                report.forgotten += len(entries) - len(wanted)
                for file in batch.ended:
                    files.finish(connection, file, report)
        report.added += plan.added
        report.removed += occurrences.delete_orphans(folder)
        return batch
