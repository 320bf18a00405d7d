"""One run of `index`: recover from the last, then take in what is new or changed."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from symptomrank.corpus import stamp
from symptomrank.errors import SymptomRankError
from symptomrank.ledger.corpus import Corpus, count_sentences, revise
from symptomrank.ledger.database import Database, set_fact
from symptomrank.ledger.files import to_read
from symptomrank.ledger.occurrences import drop_unstored
from symptomrank.methods import DEFAULT_METHOD, METHODS, method
from symptomrank.paths import Paths, as_paths
from symptomrank.records import Columns, Progress, silent
from symptomrank.workspace import Workspace
from symptomrank_indexer import files, preprocessed
from symptomrank_indexer.clearing import vacuum
from symptomrank_indexer.embedding import Embedder, LocalEmbedder
from symptomrank_indexer.forgetting import Eraser
from symptomrank_indexer.ingest import Ingest
from symptomrank_indexer.memory import return_free_memory
from symptomrank_indexer.publishing import LARGE, Publisher
from symptomrank_indexer.reading import batches
from symptomrank_indexer.report import Report
from symptomrank_indexer.turns import recover, turn

_BULK = 50_000
_TRIAGE = 300_000
"""Among fewer new sentences, the likely hits are too large a share to be worth picking."""


def index(
    workspace: Workspace,
    paths: Paths,
    *,
    preprocess: bool = False,
    columns: Columns = None,
    ray: str | None = None,
    triage: bool | None = None,
    progress: Progress = silent,
) -> Report:
    """Add what is new or changed. A bad file stops no other: see the report's `errors`."""
    parts, db, report = workspace.parts, workspace.parts.db, Report()
    with turn(db, progress), _recorded(db, report), closing(_embedder(workspace, ray)) as embedder:
        parts.embedding.fix()
        _Run(workspace, embedder, columns, report, progress).take(as_paths(paths), preprocess, triage)
    return report


def optimize(workspace: Workspace, progress: Progress = silent) -> None:
    """Build the HNSW graph. Free-text searches use it from then on, unless they ask to be exact."""
    parts, db = workspace.parts, workspace.parts.db
    parts.corpus.require_sentences()
    with turn(db, progress):
        recover(db, parts.unchecked_store, progress)
        Eraser(db, parts.store, parts.tuned_models).finish()
        Publisher(db).publish()
        progress("Building the graph", 0, 0)
        parts.store.optimize()
        with db.write() as connection:
            revise(connection)


class _Run:
    def __init__(
        self, workspace: Workspace, embedder: Embedder, columns: Columns, report: Report, progress: Progress
    ) -> None:
        self._parts, self._db, self._store = workspace.parts, workspace.parts.db, workspace.parts.store
        self._embedder = embedder
        self._eraser = Eraser(self._db, self._store, self._parts.tuned_models)
        self._publisher = Publisher(self._db, self._prepare)
        self._columns, self._report, self._progress = columns, report, progress
        self._options = json.dumps(sorted((columns or {}).items()))

    def take(self, paths: Sequence[Path], preprocess: bool, triage: bool | None) -> None:
        db, store, report = self._db, self._store, self._report
        listed = files.list_files(paths, db.folder, report)
        try:
            with db.write() as connection:
                drop_unstored(connection)
                changed, unchanged = files.survey(connection, listed, paths, self._options, report)
                work = self._begin(connection, changed)
            if work:
                self._embedder.prepare()  # while the store starts
            report.unlisted = recover(db, self._parts.unchecked_store, self._progress).total()
            stamp.advance(db, store)
            self._eraser.finish()
            preprocessed.fill(db, self._parts.corpus, store, self._embedder, preprocess, self._progress)
            self._ingest = Ingest(db, store, self._embedder, report)
            self._read(work, triage)
            with db.write() as connection:
                # An id that moved between two changed files clashes until the other file has let go of it.
                ids = {file.id for file in work if file.conflicts and len(work) > 1} | to_read(connection)
                ids -= {file.id for file in work if not file.is_settled}
                again = self._begin(
                    connection, {id: path for id, path in (changed | unchanged).items() if id in ids}
                )
            with report.redoing([file.path for file in again]):
                self._read(again, triage=False)
            with db.write() as connection:
                files.let_go_of_empty(connection)
            store.end_load()
        except BaseException:
            with suppress(SymptomRankError):
                self._publisher.publish(stopped=True)
            raise
        self._publisher.publish()
        vacuum(db, store, thorough=False)  # or each edit of a file would copy a whole server

    def _begin(self, connection: sqlite3.Connection, paths: dict[int, Path]) -> list[files.File]:
        if work := [files.begin(connection, id, path, self._options) for id, path in paths.items()]:
            self._publisher.begin(connection, work)
        return work

    def _read(self, work: Sequence[files.File], triage: bool | None) -> None:
        if not work:
            return
        with self._db.read() as connection:
            stored = count_sentences(connection)
        if self._publisher.expected >= max(_BULK, stored / 2):
            self._store.begin_load()
        if self._publisher.unknown >= max(_TRIAGE, stored) if triage is None else triage:
            self._take_likely_hits(work)
            return_free_memory()
        self._take_all(work)

    def _take_likely_hits(self, work: Sequence[files.File]) -> None:
        from symptomrank_indexer.triage import Triage

        step, done, publisher, parts = "Indexing the likely hits first", 0, self._publisher, self._parts
        triage = Triage(
            parts.corpus, parts.fits, parts.snapshot, parts.embedding, self._ingest, self._embedder
        )
        self._progress(step, done, triage.plan(publisher.expected))
        for batch in triage.take(work, self._columns):
            done += len(batch.sentences)
            publisher.expected = triage.expected
            planned = triage.plan(triage.expected)
            self._progress(step, min(done, planned), planned)
            self._eraser.finish()
            publisher.publish_if_due()
        publisher.publish(midway=True)

    def _take_all(self, work: Sequence[files.File]) -> None:
        step, done, publisher = "Indexing", 0, self._publisher
        self._progress(step, done, publisher.expected)
        for batch in self._ingest.take(batches(work, self._columns)):
            done += len(batch.sentences)
            if batch.share:
                publisher.expected = done / batch.share
            self._progress(step, done, publisher.expected)
            self._eraser.finish()
            if batch.share < 1:
                publisher.publish_if_due()

    def _prepare(self, corpus: Corpus) -> None:
        always = method(DEFAULT_METHOD) if corpus.complete and self._report.added >= LARGE else None
        self._parts.ranker.prepare([each for each in METHODS if not each.slow], corpus, always)


def _embedder(workspace: Workspace, ray: str | None) -> Embedder:
    if ray is None:
        return LocalEmbedder(workspace.parts.embedding)
    from symptomrank_indexer.ray_cluster import RayEmbedder

    return RayEmbedder(ray, workspace.parts.embedding.spec, workspace.settings.model_folder)


@contextmanager
def _recorded(db: Database, report: Report) -> Iterator[None]:
    """Keeps the run for `status` and `/metrics`, however it ends."""
    started, error = time.time(), None
    try:
        yield
    except BaseException as stop:
        error = str(stop) if isinstance(stop, SymptomRankError) else f"Stopped by {type(stop).__name__}."
        raise
    finally:
        report.seconds = time.time() - started
        with suppress(SymptomRankError), db.write() as connection:
            times = {"started": started, "finished": started + report.seconds, "seconds": report.seconds}
            counts = {"added": report.added, "removed": report.removed, "failed": len(report.errors)}
            set_fact(connection, "last_run", times | counts | {"error": error})
