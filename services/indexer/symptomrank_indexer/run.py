"""One run of `index`: recover from the last, then take in what is new or changed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from symptomrank.errors import SymptomRankError
from symptomrank.ledger.corpus import Corpus, count_sentences, is_unpublished, revise
from symptomrank.ledger.database import set_fact
from symptomrank.paths import Paths, as_paths
from symptomrank.records import Columns, Progress, silent
from symptomrank.workspace import Workspace
from symptomrank.workspace.parts import Parts
from symptomrank_indexer import files, occurrences, preprocessed
from symptomrank_indexer.embedding import Embedder, LocalEmbedder
from symptomrank_indexer.forgetting import finish_erasures
from symptomrank_indexer.ingest import Ingest
from symptomrank_indexer.memory import return_free_memory
from symptomrank_indexer.publishing import Publisher
from symptomrank_indexer.reading import batches
from symptomrank_indexer.report import Report
from symptomrank_indexer.turns import turn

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
    folder, report = workspace.parts, Report()
    with turn(folder, progress), _recorded(folder, report), closing(_embedder(folder, ray)) as embedder:
        folder.embedding.fix()
        _recover(folder)
        preprocessed.fill(folder, embedder, preprocess, progress)
        run = _Run(workspace, embedder, columns, report, progress)
        run.take(files.changed_files(folder, as_paths(paths), columns, report), triage)
    return report


def optimize(workspace: Workspace, progress: Progress = silent) -> None:
    """Build the HNSW graph. Free-text searches use it from then on, unless they ask to be exact."""
    folder = workspace.parts
    folder.corpus.require_sentences()
    with turn(folder, progress):
        _recover(folder)
        progress("Building the graph", 0, 0)
        folder.store.optimize()
        with folder.db.write() as connection:
            revise(connection)


class _Run:
    def __init__(
        self, workspace: Workspace, embedder: Embedder, columns: Columns, report: Report, progress: Progress
    ) -> None:
        self._workspace, self._folder, self._embedder = workspace, workspace.parts, embedder
        self._ingest = Ingest(self._folder, embedder, report)
        self._publisher = Publisher(workspace, report)
        self._columns, self._report, self._progress = columns, report, progress

    def take(self, paths: Sequence[Path], triage: bool | None) -> None:
        with self._folder.db.read() as connection:
            if not paths and Corpus.read(connection).complete and not is_unpublished(connection):
                return
        try:
            read = self._read(paths, triage)
            # An id that moved between two changed files clashes until the other file has let go of it.
            if len(read) > 1 and (clashed := [file.path for file in read if file.conflicts]):
                with self._report.redoing(clashed):
                    self._read(clashed, triage=False)
            with self._folder.db.write() as connection:
                files.give_up_on_missing(connection)
            self._folder.store.end_load()
        except BaseException:
            with suppress(SymptomRankError):
                self._publisher.publish(stopped=True)
            raise
        self._publisher.publish()

    def _read(self, paths: Sequence[Path], triage: bool | None) -> list[files.File]:
        with self._folder.db.write() as connection:
            work, stored = [files.begin(connection, path) for path in paths], count_sentences(connection)
        if work:
            self._publisher.expect(work)
            if self._publisher.expected >= max(_BULK, stored / 2):
                self._folder.store.begin_load()
            if self._publisher.unknown >= max(_TRIAGE, stored) if triage is None else triage:
                self._take_likely_hits(work)
                return_free_memory()
            self._take_all(work)
        return work

    def _take_likely_hits(self, work: Sequence[files.File]) -> None:
        from symptomrank_indexer.triage import Triage

        step, done, publisher = "Indexing the likely hits first", 0, self._publisher
        triage = Triage(self._workspace, self._ingest, self._embedder)
        self._progress(step, done, triage.plan(publisher.expected))
        for batch in triage.take(work, self._columns):
            done += len(batch.sentences)
            publisher.expected = triage.expected
            planned = triage.plan(triage.expected)
            self._progress(step, min(done, planned), planned)
            finish_erasures(self._folder)
            publisher.publish_if_due()
        publisher.publish()

    def _take_all(self, work: Sequence[files.File]) -> None:
        step, done, publisher = "Indexing", 0, self._publisher
        self._progress(step, done, publisher.expected)
        for batch in self._ingest.take(batches(work, self._columns)):
            done += len(batch.sentences)
            if batch.share:
                publisher.expected = done / batch.share
            self._progress(step, done, publisher.expected)
            finish_erasures(self._folder)
            if batch.share < 1:
                publisher.publish_if_due()


def _embedder(folder: Parts, ray: str | None) -> Embedder:
    if ray is None:
        return LocalEmbedder(folder)
    from symptomrank_indexer.ray_cluster import RayEmbedder

    return RayEmbedder(ray, folder.embedding.spec, folder.settings.model_folder)


def _recover(folder: Parts) -> None:
    with folder.db.write() as connection:
        occurrences.drop_unstored(connection)
        files.give_up_on_missing(connection)
    occurrences.delete_orphans(folder)
    finish_erasures(folder)


@contextmanager
def _recorded(folder: Parts, report: Report) -> Iterator[None]:
    """Keeps the run for `status` and `/metrics`, however it ends."""
    started, error = time.time(), None
    try:
        yield
    except BaseException as stop:
        error = str(stop) if isinstance(stop, SymptomRankError) else f"Stopped by {type(stop).__name__}."
        raise
    finally:
        report.seconds = time.time() - started
        with suppress(SymptomRankError), folder.db.write() as connection:
            times = {"started": started, "finished": started + report.seconds, "seconds": report.seconds}
            counts = {"added": report.added, "removed": report.removed, "failed": len(report.errors)}
            set_fact(connection, "last_run", times | counts | {"error": error})
