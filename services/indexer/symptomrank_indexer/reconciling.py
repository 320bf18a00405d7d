"""Makes the store agree with a ledger that is older than it, as after a restore of that file alone."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from symptomrank.corpus import stamp
from symptomrank.corpus.payloads import sentence_of
from symptomrank.ledger import erasure, files, occurrences
from symptomrank.ledger.corpus import count_sentences, forgotten_writers, mark_unpublished
from symptomrank.ledger.database import Database
from symptomrank.records import Progress
from symptomrank.store.protocol import Collection, Point, Store
from symptomrank.text import digest
from symptomrank_indexer.clearing import clear_out
from symptomrank_indexer.planning import context_of

_PAGE = 1000


def reconcile(db: Database, store: Store, progress: Progress) -> Counter[str]:
    """Returns, by writer, how many sentences the store had that the ledger does not list. No other run may write."""
    found, unlisted = stamp.read_stamp(store), Counter[str]()
    with db.read() as connection:
        listed, forgotten = count_sentences(connection), forgotten_writers(connection)
    held = store.count("sentences")
    if held <= listed and not stamp.is_ahead(found, db):
        return unlisted
    with db.write() as connection:
        for writer in set(found.forgotten) - forgotten:
            erasure.bar_writer(connection, writer)
        erasure.drop_sentences(connection)
        mark_unpublished(connection)
    clear_out(db, store)
    for done, points in enumerate(_pages(store, "sentences")):
        progress("Comparing the store with the ledger", done * _PAGE, held)
        unlisted.update(_disown_unlisted(db, points))
    clear_out(db, store)
    _drop_missing(db, store)
    for points in _pages(store, "preprocessed"):
        with db.read() as connection:
            rows = occurrences.newest(connection, [point.id for point in points])
        wanted = rows if db.fact("preprocess") else {}
        store.delete("preprocessed", [point.id for point in points if point.id not in wanted])
    clear_out(db, store)
    stamp.advance(db, store, past=found.number)
    return unlisted


def _pages(store: Store, collection: Collection) -> Iterator[list[Point]]:
    start = 0
    while points := store.scroll(collection, start, _PAGE):
        yield points
        start = points[-1].id + 1


def _disown_unlisted(db: Database, points: list[Point]) -> list[str]:
    sentences = {point.id: sentence_of(point.payload) for point in points}
    texts = {point: digest(sentence.text) for point, sentence in sentences.items()}
    with db.write() as connection:
        rows = occurrences.newest(connection, sentences)
        changed = [
            point
            for point, row in rows.items()
            if (row.text, row.writer)
            != (texts[point], occurrences.writer_id(connection, sentences[point].writer))
        ]
        unlisted = [point for point in sentences if point not in rows] + changed
        _drop(connection, changed)
        occurrences.disown(connection, [(point, texts[point]) for point in unlisted])
        contexts = {point: context_of(sentences[point]) for point in rows.keys() - changed}
        occurrences.set_contexts(
            connection, {p: each for p, each in contexts.items() if each != rows[p].context}
        )
        forgotten = forgotten_writers(connection)
        erased = [sentences[point] for point in unlisted if sentences[point].writer in forgotten]
        erasure.bar_sentences(connection, erased)
        erasure.set_found(connection, {each.writer for each in erased})
    return [sentences[point].writer for point in unlisted]


def _drop_missing(db: Database, store: Store) -> None:
    start = 0
    while True:
        with db.read() as connection:
            if not (points := occurrences.points_from(connection, start, _PAGE)):
                return
        if missing := set(points) - {point.id for point in store.retrieve("sentences", points)}:
            with db.write() as connection:
                _drop(connection, missing)
        start = points[-1] + 1


def _drop(connection: sqlite3.Connection, points: Iterable[int]) -> None:
    """The index lacks what their files hold, until those are read again."""
    rows = [row for point in points for row in occurrences.rows_of(connection, point)]
    occurrences.drop(connection, rows)
    files.read_again(connection, {row.file for row in rows}, "unfinished")
