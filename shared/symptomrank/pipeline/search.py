"""Nearest neighbours: of a free text, of an indexed sentence, and among a symptom's examples."""

from collections.abc import Sequence

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import CorpusReader
from symptomrank.errors import InputError, NotFoundError, TooLargeError
from symptomrank.limits import QUERY_CHARACTERS
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.retrieve import retrieve
from symptomrank.records import Head, Hit, Sentence, Vectors
from symptomrank.text import digest


def search(corpus: CorpusReader, embedding: Embedding, text: str, request: Request) -> Sequence[Hit]:
    if len(text) > QUERY_CHARACTERS:
        raise TooLargeError(f"A query may have {QUERY_CHARACTERS:,} characters. This one has {len(text):,}.")
    if not text.strip():
        raise InputError("The query is empty. Type a few words.")
    corpus.require_sentences()
    vector = embedding.encoder.encode([text.encode(errors="replace").decode()])[0]
    return next(retrieve(corpus, [Head(vector)], request)).hits(corpus)


def similar(corpus: CorpusReader, sentence_id: str, depth: int) -> Sequence[Hit]:
    corpus.require_sentences()
    points = corpus.points([digest(sentence_id)], vectors=True)
    if not points:
        raise NotFoundError("No sentence in the index has that id.")
    found = next(retrieve(corpus, [Head(np.asarray(points[0].vector))], Request((), depth + 1)))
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


def vectors_of(corpus: CorpusReader, embedding: Embedding, sentences: Sequence[Sentence | str]) -> Vectors:
    """From the index where it has them, and else from the encoder."""
    ids = [digest(each.id) for each in sentences if isinstance(each, Sentence)]
    known = {point.payload["text"]: point.vector for point in corpus.points(ids, vectors=True)}
    texts = [each if isinstance(each, str) else each.text for each in sentences]
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        known.update(zip(missing, embedding.encoder.encode(missing), strict=True))
    return np.array([known[text] for text in texts], np.float32).reshape(-1, embedding.spec.dimension)
