"""config3: the mean cosine to the symptom's examples, under any sentence-transformers model."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock

import numpy as np

from symptomrank.encoders import model_revision, open_encoder
from symptomrank.encoders.protocol import Encoder
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Scores, Sentence, Symptom, Vectors


def mean_cosine(candidates: Vectors, examples: Vectors) -> Scores:
    """Of unit vectors. Row by row, since a matrix product can give equal rows unequal scores."""
    scores: Scores = (candidates * examples.mean(axis=0, dtype=np.float64)).sum(axis=1)
    return scores


class EmbeddingReranker(Reranker):
    def __init__(self, cache: ModelCache, rerank_model: str) -> None:
        self._cache = cache
        self._model = rerank_model
        self._embedding = Lock()

    def provenance(self, snapshot: Snapshot) -> dict[str, str | None]:
        return {"model": self._model, "revision": model_revision(self._model), "precision": "fp32"}

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        both = [*sentences, *snapshot.training.examples(symptom)]
        with self._embedding:
            vectors = self._cache.rows(
                f"config3 {self._model}", both, lambda texts: self._encoder.encode(texts)
            )
        return mean_cosine(vectors[: len(sentences)], vectors[len(sentences) :])

    @cached_property
    def _encoder(self) -> Encoder:
        return open_encoder(self._model, "fp32")
