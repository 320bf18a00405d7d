"""config3: the mean cosine to the symptom's examples, under any sentence-transformers model."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock

import numpy as np

from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, torch_missing
from symptomrank.folder import Folder
from symptomrank.records import Hit, Scores, Symptom, Vectors


def mean_cosine(candidates: Vectors, examples: Vectors) -> Scores:
    """Of unit vectors. Row by row, since a matrix product can give equal rows unequal scores."""
    scores: Scores = (candidates * examples.mean(axis=0, dtype=np.float64)).sum(axis=1)
    return scores


class EmbeddingReranker:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._model = folder.settings.rerank_model
        self._embedding = Lock()

    def lacks(self) -> str | None:
        return torch_missing()

    def provenance(self) -> dict[str, str]:
        return {"model": self._model, "precision": "fp32"}

    def score(self, symptom: Symptom, candidates: Sequence[Hit]) -> Scores:
        sentences = [hit.sentence for hit in candidates] + self._folder.examples(symptom)
        with self._embedding:
            vectors = self._folder.embeddings(
                f"config3 {self._model}", sentences, lambda texts: self._encoder.encode(texts)
            )
        return mean_cosine(vectors[: len(candidates)], vectors[len(candidates) :])

    @cached_property
    def _encoder(self) -> SentenceTransformerEncoder:
        return SentenceTransformerEncoder(self._model)
