"""Takes out of Qdrant what has left the ledger. The ledger lists each debt, so a later run pays what a kill leaves."""

import numpy as np

from symptomrank.corpus.payloads import payload_of, sentence_of
from symptomrank.ledger import occurrences
from symptomrank.ledger.corpus import mark_unpublished
from symptomrank.ledger.database import Database
from symptomrank.store.protocol import Store
from symptomrank_indexer import preprocessed
from symptomrank_indexer.planning import context_of


def clear_out(db: Database, store: Store) -> int:
    """A point goes with its last occurrence. Returns how many went."""
    deleted = 0
    while True:
        with db.read() as connection:
            orphans, stale = occurrences.orphans(connection), occurrences.stale_contexts(connection)
        if not orphans and not stale:
            return deleted
        points = [point for point, is_held in orphans if not is_held]
        if points or stale:
            with db.write() as connection:
                mark_unpublished(connection)
            store.delete("sentences", points)
            if db.fact("preprocess"):
                store.delete("preprocessed", points)
        contexts = _strip(store, stale, bool(db.fact("preprocess"))) if stale else {}
        if points or stale:
            store.flush()
        deleted += len(points)
        with db.write() as connection:
            occurrences.set_contexts(connection, contexts)
            occurrences.clear_orphans(connection, orphans[-1][0] if orphans else -1)
            occurrences.clear_stale_contexts(connection, stale[-1] if stale else -1)


def vacuum(db: Database, store: Store, always: bool = False, thorough: bool = True) -> None:
    """Take dropped text off the disk, with the vectors that re-rankers made of it."""
    with db.write() as connection:
        if not occurrences.forget_dropped_vectors(connection) and not always:
            return
    store.vacuum(thorough)
    with db.write() as connection:
        occurrences.clear_dropped(connection)


def _strip(store: Store, ids: list[int], is_preprocessed: bool) -> dict[int, int]:
    """Leave these sentences with no neighbours or kept cells, until a file that still has them gives its own."""
    points = store.retrieve("sentences", ids, vectors=True)
    bare = {point.id: sentence_of(point.payload)._replace(pre="", post="", kept=()) for point in points}
    vectors = np.array([point.vector for point in points], np.float32)
    store.upsert("sentences", list(bare), vectors, list(map(payload_of, bare.values())))
    if is_preprocessed:
        preprocessed.relabel(store, bare)
    return {point: context_of(sentence) for point, sentence in bare.items()}
