"""What a sentence must reach to enter each symptom's ranking, as the index stands."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from symptomrank.folder import Background
from symptomrank.learning.heads import Head
from symptomrank.records import Vectors
from symptomrank.store.protocol import Match
from symptomrank_indexer.triage.guesser import Guesser


class Aim:
    def __init__(
        self, heads: Sequence[Head], tops: Sequence[Sequence[Match]], sample: Background, guesser: Guesser
    ) -> None:
        self._vectors = np.array([head.vector for head in heads], np.float32)
        self._priors = np.array([head.prior for head in heads], np.float32)
        cut_offs = [top[-1].score - head.bias for top, head in zip(tops, heads, strict=True)]
        self._cut_offs = np.array(cut_offs, np.float32)
        self._spreads = (sample.vectors @ self._vectors.T).std(axis=0).clip(min=1e-6)
        self._guess = guesser.fit(self._vectors, [each.text for each in sample.sentences], sample.vectors)

    def guessed_gaps(self, features: csr_array, first_person: NDArray[np.bool_]) -> Vectors:
        """How far each sentence lies above each cut-off, in that symptom's own spread."""
        return self._gaps(self._guess(features), first_person)

    def hits(self, vectors: Vectors, first_person: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return self._gaps(vectors @ self._vectors.T, first_person) > 0

    def _gaps(self, products: Vectors, first_person: NDArray[np.bool_]) -> Vectors:
        gaps: Vectors = (products + np.outer(first_person, self._priors) - self._cut_offs) / self._spreads
        return gaps
