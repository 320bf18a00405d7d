"""Nearest neighbours: of a free text, of an indexed sentence, and among a symptom's examples."""

from collections.abc import Sequence

import numpy as np

from symptomrank.errors import InputError, NotFoundError, TooLargeError
from symptomrank.folder import Folder
from symptomrank.ledger.corpus import Corpus
from symptomrank.limits import QUERY_CHARACTERS, RANKING_DEPTH
from symptomrank.ranking.first_stage import FirstStage
from symptomrank.ranking.order import numbered
from symptomrank.ranking.ranker import require_sentences
from symptomrank.records import Hit, Sentence, Symptom
from symptomrank.text import digest


def search(folder: Folder, text: str, limit: int, exact: bool) -> list[Hit]:
    if len(text) > QUERY_CHARACTERS:
        raise TooLargeError(f"A query may have {QUERY_CHARACTERS:,} characters. This one has {len(text):,}.")
    if not text.strip():
        raise InputError("The query is empty. Type a few words.")
    _check(folder, limit)
    vector = folder.encoder.encode([text.encode(errors="replace").decode()])[0]
    return list(numbered(FirstStage(folder, exact).nearest(vector, limit)))


def similar(folder: Folder, sentence_id: str, limit: int) -> list[Hit]:
    _check(folder, limit)
    points = folder.points([digest(sentence_id)], vectors=True)
    if not points:
        raise NotFoundError("No sentence in the index has that id.")
    hits = FirstStage(folder, exact=False).nearest(np.asarray(points[0].vector), limit + 1)
    others = numbered([hit for hit in hits if hit.sentence.id != sentence_id][:limit])
    return [hit._replace(first_stage_rank=hit.rank) for hit in others]


def nearest_examples(
    folder: Folder, symptom: Symptom, sentences: Sequence[Sentence], count: int
) -> list[list[tuple[str, float]]]:
    examples = list({example.text: example for example in folder.examples(symptom)}.values())
    vectors = folder.embed(examples)
    points = folder.points([digest(sentence.id) for sentence in sentences], vectors=True)
    cosines = {point.payload["id"]: vectors @ np.asarray(point.vector) for point in points}
    return [
        [(examples[place].text, float(row[place])) for place in np.argsort(-row, kind="stable")[:count]]
        for row in (cosines.get(sentence.id, np.empty(0)) for sentence in sentences)
    ]


def _check(folder: Folder, limit: int) -> None:
    if not 1 <= limit <= RANKING_DEPTH:
        raise InputError(f"The limit must be from 1 to {RANKING_DEPTH}.")
    with folder.db.read() as connection:
        require_sentences(folder, Corpus.read(connection))
