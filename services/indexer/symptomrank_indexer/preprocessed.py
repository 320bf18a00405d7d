"""config2's collection: the vector of each sentence's preprocessed form, with no text."""

from collections.abc import Callable, Mapping

from symptomrank.language.first_person import preprocess
from symptomrank.ledger.corpus import count_sentences
from symptomrank.ledger.database import set_fact
from symptomrank.records import Progress, Vectors
from symptomrank.workspace.parts import Parts
from symptomrank_indexer.embedding import Embedder
from symptomrank_indexer.reading import BATCH_SENTENCES


def write(folder: Parts, texts: Mapping[int, str], embed: Callable[[list[str]], Vectors]) -> None:
    forms = {point: form for point, text in texts.items() if (form := preprocess(text))}
    if forms:
        folder.store.upsert("preprocessed", list(forms), embed(list(forms.values())), [{}] * len(forms))
    # Their earlier texts may have passed the filter.
    if dropped := [point for point in texts if point not in forms]:
        folder.store.delete("preprocessed", dropped)


def fill(folder: Parts, embedder: Embedder, requested: bool, progress: Progress) -> None:
    """Catch up with the stored text, from where the last try stopped. The ingest loop keeps up from then on."""
    state = folder.db.fact("preprocess") or ({"filled": False, "after": -1, "done": 0} if requested else None)
    while state and not state["filled"]:
        with folder.db.write() as connection:
            set_fact(connection, "preprocess", state)
            progress("Preprocessing", state["done"], count_sentences(connection))
            rows = connection.execute(
                "SELECT DISTINCT point FROM occurrences WHERE point > ? ORDER BY point LIMIT ?",
                (state["after"], 4 * BATCH_SENTENCES),
            ).fetchall()
            if not rows:
                set_fact(connection, "preprocess", {"filled": True})
                return
        texts = {
            point.id: point.payload["text"] for point in folder.corpus.points([point for (point,) in rows])
        }
        write(folder, texts, lambda forms: embedder.submit(forms).result())
        folder.store.flush()
        state = {"filled": False, "after": rows[-1][0], "done": state["done"] + len(rows)}
