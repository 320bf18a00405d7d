"""Nearest neighbours: of a free text, of an indexed sentence, and among a symptom's examples."""

from collections.abc import Sequence

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import CorpusReader
from symptomrank.corpus.vectors import vectors_of
from symptomrank.errors import InputError, NotFoundError, TooLargeError
from symptomrank.limits import QUERY_CHARACTERS
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.retrieve import retrieve
from symptomrank.records import Hit, Sentence
from symptomrank.text import digest


def search(corpus: CorpusReader, embedding: Embedding, text: str, request: Request) -> Sequence[Hit]:
    if len(text) > QUERY_CHARACTERS:
        raise TooLargeError(f"A query may have {QUERY_CHARACTERS:,} characters. This one has {len(text):,}.")
    if not text.strip():
        raise InputError("The query is empty. Type a few words.")
    corpus.require_sentences()
    text = text.encode(errors="replace").decode()
    if not embedding.encoder.reading(text).readable:
        raise InputError(
            "The model can't read any word of this search, such as an emoji alone. Say it in words."
        )
    vector = embedding.encoder.query(text)
    return next(retrieve(corpus, [vector], request)).hits(corpus)


def search_warning(embedding: Embedding, text: str) -> str | None:
    if cut_at := embedding.encoder.reading(text[:QUERY_CHARACTERS].encode(errors="replace").decode()).cut_at:
        return f"The search was cut: the model read only its first {cut_at} word pieces. Search for a shorter part."
    return None


def similar(corpus: CorpusReader, sentence_id: str, depth: int) -> Sequence[Hit]:
    corpus.require_sentences()
    points = corpus.points([digest(sentence_id)], vectors=True)
    if not points:
        raise NotFoundError("No sentence in the index has that id.")
    found = next(retrieve(corpus, [np.asarray(points[0].vector)], Request((), depth + 1)))
    return found[found.points != points[0].id][:depth].renumbered().hits(corpus)


def nearest_examples(
    corpus: CorpusReader,
    embedding: Embedding,
    examples: Sequence[Sentence],
    sentences: Sequence[Sentence],
    count: int,
) -> list[list[tuple[str, float]]]:
    examples = list({example.text: example for example in corpus.showable(examples)}.values())
    rows = vectors_of(corpus, embedding, sentences) @ embedding.embed(examples).T
    return [
        [(examples[place].text, float(row[place])) for place in np.argsort(-row, kind="stable")[:count]]
        for row in rows
    ]
