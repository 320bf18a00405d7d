"""The vectors of sentences and texts, under the folder's encoder."""

from collections.abc import Sequence

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import CorpusReader
from symptomrank.records import Sentence, Vectors
from symptomrank.text import digest


def vectors_of(corpus: CorpusReader, embedding: Embedding, sentences: Sequence[Sentence | str]) -> Vectors:
    """From the index where it has them, and else from the encoder."""
    ids = [digest(each.id) for each in sentences if isinstance(each, Sentence)]
    known = {point.payload["text"]: point.vector for point in corpus.points(ids, vectors=True)}
    texts = [each if isinstance(each, str) else each.text for each in sentences]
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        known.update(zip(missing, embedding.encoder.encode(missing), strict=True))
    return np.array([known[text] for text in texts], np.float32).reshape(-1, embedding.spec.dimension)
