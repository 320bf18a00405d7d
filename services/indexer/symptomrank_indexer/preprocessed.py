"""config2's collection: the vector of each sentence's preprocessed form, with no text."""

from collections.abc import Callable, Mapping

import numpy as np

from symptomrank.corpus.payloads import sentence_of
from symptomrank.corpus.reader import CorpusReader
from symptomrank.language.first_person import preprocess
from symptomrank.ledger.corpus import count_sentences
from symptomrank.ledger.database import Database, set_fact
from symptomrank.ledger.occurrences import points_from
from symptomrank.records import Progress, Sentence, Vectors
from symptomrank.store.conditions import filter_keys
from symptomrank.store.protocol import Store
from symptomrank_indexer.embedding import Embedder
from symptomrank_indexer.reading import BATCH_SENTENCES


def write(store: Store, sentences: Mapping[int, Sentence], embed: Callable[[list[str]], Vectors]) -> None:
    forms = {point: form for point, each in sentences.items() if (form := preprocess(each.text))}
    if forms:
        payloads = [filter_keys(sentences[point]) for point in forms]
        store.upsert("preprocessed", list(forms), embed(list(forms.values())), payloads)
    # Their earlier texts may have passed the filter.
    if dropped := [point for point in sentences if point not in forms]:
        store.delete("preprocessed", dropped)


def relabel(store: Store, sentences: Mapping[int, Sentence]) -> None:
    """For those whose text is unchanged: give them what filters look at."""
    held = store.retrieve("preprocessed", list(sentences), vectors=True)
    if stale := [each for each in held if each.payload != filter_keys(sentences[each.id])]:
        vectors, points = np.array([each.vector for each in stale], np.float32), [each.id for each in stale]
        store.upsert("preprocessed", points, vectors, [filter_keys(sentences[point]) for point in points])


def fill(
    db: Database, corpus: CorpusReader, store: Store, embedder: Embedder, requested: bool, progress: Progress
) -> None:
    """Catch up with the stored text, from where the last try stopped. The ingest loop keeps up from then on."""
    state = db.fact("preprocess") or ({"filled": False, "after": -1, "done": 0} if requested else None)
    while state and not state["filled"]:
        with db.write() as connection:
            set_fact(connection, "preprocess", state)
            progress("Preprocessing", state["done"], count_sentences(connection))
            if not (points := points_from(connection, state["after"] + 1, 4 * BATCH_SENTENCES)):
                set_fact(connection, "preprocess", {"filled": True})
                return
        sentences = {point.id: sentence_of(point.payload) for point in corpus.points(points)}
        write(store, sentences, lambda forms: embedder.submit(forms).result())
        store.flush()
        state = {"filled": False, "after": points[-1], "done": state["done"] + len(points)}
