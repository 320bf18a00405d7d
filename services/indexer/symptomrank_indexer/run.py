"""One run of `index`: recover from the last, then take in what is new or changed."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from symptomrank.corpus import stamp
from symptomrank.errors import InputError, SymptomRankError
from symptomrank.filters import Day, Filter, Where
from symptomrank.formats.reading import DateOrder, Options
from symptomrank.ledger.corpus import Corpus, count_sentences, holds_sentences, revise
from symptomrank.ledger.database import Database, set_fact
from symptomrank.ledger.files import known_files, read_again, to_read
from symptomrank.ledger.occurrences import drop_unstored
from symptomrank.methods import DEFAULT_METHOD, METHODS, method
from symptomrank.paths import Paths, as_paths
from symptomrank.records import Columns, Progress, silent
from symptomrank.workspace import Workspace
from symptomrank_indexer import files, preprocessed, preview
from symptomrank_indexer.choices import Choices
from symptomrank_indexer.clearing import vacuum
from symptomrank_indexer.embedding import Embedder, LocalEmbedder
from symptomrank_indexer.forgetting import Eraser
from symptomrank_indexer.ingest import Ingest
from symptomrank_indexer.language import require_english
from symptomrank_indexer.memory import rare_collections, return_free_memory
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
    keep: str | Sequence[str] = (),
    where: Where = None,
    since: Day = None,
    until: Day = None,
    date_order: DateOrder | None = None,
    dry_run: bool = False,
    ray: str | None = None,
    triage: bool | None = None,
    progress: Progress = silent,
) -> Report:
    """Add what is new or changed. A bad file stops no other: see the report's `errors`.

    A dry run reads the files and reports on them, with a few `samples`, and stores nothing.
    """
    parts, db, report = workspace.parts, workspace.parts.db, Report()
    choices = Choices.of(columns, keep, Filter.of(where, since, until), date_order)
    _check_language(workspace, as_paths(paths), choices, preprocess)
    if dry_run:
        listed, stored = _list_fit_files(as_paths(paths), db, choices, report), _stored_choices(db)
        own = {path: choices.with_columns_of(stored.get(real)) for path, real in listed.items()}
        preview.dry_run(db, own, _common_options(workspace), report, progress)
        _check_values(choices, list(listed), report)
        return report
    with turn(db, progress), _recorded(db, report), closing(_embedder(workspace, ray)) as embedder:
        parts.embedding.fix()
        with rare_collections():
            _Run(workspace, embedder, choices, report, progress).take(as_paths(paths), preprocess, triage)
    return report


def optimize(workspace: Workspace, progress: Progress = silent) -> None:
    """Build the HNSW graph, or a large embedded index's codes. Searches use them, unless they ask to be exact."""
    parts, db = workspace.parts, workspace.parts.db
    parts.corpus.require_sentences()
    with turn(db, progress):
        recover(db, parts.unchecked_store, progress)
        Eraser(db, parts.store, parts.tuned_models).finish()
        Publisher(db).publish()
        progress("Optimizing", 0, 0)
        parts.store.optimize()
        with db.write() as connection:
            revise(connection)


class _Run:
    def __init__(
        self, workspace: Workspace, embedder: Embedder, choices: Choices, report: Report, progress: Progress
    ) -> None:
        self._parts, self._db, self._store = workspace.parts, workspace.parts.db, workspace.parts.store
        self._embedder = embedder
        self._eraser = Eraser(self._db, self._store, self._parts.tuned_models)
        self._publisher = Publisher(self._db, self._prepare)
        self._choices, self._report, self._progress = choices, report, progress
        self._common = _common_options(workspace)

    def take(self, paths: Sequence[Path], preprocess: bool, triage: bool | None) -> None:
        db, store, report = self._db, self._store, self._report
        listed = _list_fit_files(paths, db, self._choices, report)
        try:
            with db.write() as connection:
                drop_unstored(connection)
                if (name := dict(self._choices.columns).get("writer")) and not name.isdecimal():
                    set_fact(connection, "writer_columns", sorted({name, *self._common.writer_columns}))
                changed, unchanged = files.survey(connection, listed, paths, self._choices, report)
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
                # A value that some other file has is no misspelling. One that none has is to be reported again.
                is_judged = not unchanged and not report.whole_files
                if is_judged and not _check_values(self._choices, list(changed.values()), report):
                    read_again(connection, changed)
            store.end_load()
        except BaseException:
            with suppress(SymptomRankError):
                self._publisher.publish(stopped=True)
            raise
        self._publisher.publish()
        vacuum(db, store, thorough=False)  # or each edit of a file would copy a whole server

    def _begin(self, connection: sqlite3.Connection, paths: dict[int, Path]) -> list[files.File]:
        if work := [files.begin(connection, id, path, self._choices) for id, path in paths.items()]:
            self._publisher.begin(connection, work)
        return work

    def _read(self, work: Sequence[files.File], triage: bool | None) -> None:
        if not work:
            return
        with self._db.read() as connection:
            stored = count_sentences(connection)
        # A file's size says nothing of how much a filter takes from it.
        is_known = not any(file.choices.filters for file in work)
        if is_known and self._publisher.expected >= max(_BULK, stored / 2):
            self._store.begin_load()
        if is_known and self._publisher.unknown >= max(_TRIAGE, stored) if triage is None else triage:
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
        for batch in triage.take(work, self._common):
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
        for batch in self._ingest.take(batches(work, self._common)):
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


def _common_options(workspace: Workspace) -> Options:
    """How every file is read."""
    parts = workspace.parts
    language = parts.embedding.language or "en"
    return Options(
        language=language,
        fits=parts.embedding.length_test(),
        barred=parts.corpus.forgotten(),
        writer_columns=tuple(parts.db.fact("writer_columns") or ()),
    )


def _check_language(workspace: Workspace, paths: Sequence[Path], choices: Choices, preprocess: bool) -> None:
    db, language = workspace.parts.db, workspace.parts.embedding.language
    if preprocess and language not in ("", "en"):
        raise InputError(
            "--preprocess keeps the sentences with an English pronoun, so it is only for English."
        )
    if language:
        return
    listed, is_empty = files.list_files(paths, db.folder, Report()), not holds_sentences(db)
    # A further file of a known corpus must not stop a schedule.
    if is_empty or _stored_choices(db).keys().isdisjoint(listed.values()):
        require_english(list(listed), choices, is_empty)


def _list_fit_files(
    paths: Sequence[Path], db: Database, choices: Choices, report: Report
) -> dict[Path, Path]:
    """A file that lacks the filter's field is reported and left as it is, so a misspelling spoils nothing."""
    listed = files.list_files(paths, db.folder, report)
    if not choices.keep and not choices.filters:
        return listed
    stored = _stored_choices(db)
    new = {
        path: choices.with_columns_of(stored.get(real))
        for path, real in listed.items()
        if not choices.is_within(stored.get(real))
    }
    unfit = preview.unfit_files(new, choices.keep, is_all=0 < len(new) == len(listed))
    report.errors |= unfit
    return {path: real for path, real in listed.items() if path not in unfit}


def _stored_choices(db: Database) -> dict[Path, str | None]:
    with db.read() as connection:
        return {each.path: each.options for each in known_files(connection)}


def _check_values(choices: Choices, read: Sequence[Path], report: Report) -> bool:
    """Whether some row has each value that the filter asks for, as far as the files could be read."""
    if not read or report.put_off or (report.errors.keys() - report.read_anyway).intersection(read):
        return True
    fault = preview.unmatched(choices, report.notes)
    report.note_fault(read[0], fault)
    return not fault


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
