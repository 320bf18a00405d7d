"""Guesses dot products with the heads from words alone: a ridge regression that imitates the encoder."""

import re
from collections import Counter, deque
from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.preprocessing import normalize

from symptomrank.records import Vectors
from symptomrank_indexer.triage.word_features import CHARACTERS, WIDTH, word_features

_ALPHA = 0.15
_STEPS = 5
_HEADS_AT_ONCE = 11  # the solver holds eight copies of their weights
_VOCABULARY = 16_000
_LESSON_BYTES = 100 * 2**20
_WORD = re.compile(r"[^\W_]{1,30}")


class Guesser:
    """Until sentences teach it better, a word weighs what the encoder makes of that word on its own."""

    def __init__(self, texts: Sequence[str], embed: Callable[[list[str]], Vectors]) -> None:
        """`texts` tell which words there are, and how rare."""
        uses = np.bincount(word_features(texts).indices, minlength=WIDTH)
        self._rarity = (np.log((len(texts) + 1) / (uses + 1)).clip(min=0) + 0.5).astype(np.float32)
        counts = Counter(word for text in texts for word in _WORD.findall(text[:CHARACTERS].lower()))
        words = [word for word, _ in counts.most_common(_VOCABULARY)]
        rows = word_features(words)
        self._word_columns, first = np.unique(rows.indices[rows.indptr[:-1]], return_index=True)
        vectors = embed([words[row] for row in first])
        self._word_vectors = vectors - vectors.mean(axis=0)
        self._lessons: deque[tuple[csr_array, Vectors]] = deque()
        self._learned: Vectors | None = None

    def features(self, texts: Sequence[str]) -> csr_array:
        rows = word_features(texts)
        rows.data *= self._rarity[rows.indices]
        return normalize(rows, copy=False)

    def teach(self, texts: Sequence[str], vectors: Vectors) -> None:
        """It counts from the next fit. The oldest lessons make room."""
        self._lessons.append((self.features(texts), vectors.astype(np.float16)))
        while sum(2 * rows.data.nbytes + kept.nbytes for rows, kept in self._lessons) > _LESSON_BYTES:
            self._lessons.popleft()

    def fit(self, heads: Vectors, texts: Sequence[str], vectors: Vectors) -> Callable[[csr_array], Vectors]:
        """From features to one column for each head. `texts` and `vectors` are a uniform sample."""
        weights = np.zeros((WIDTH, len(heads)), np.float32)
        weights[self._word_columns] = self._word_vectors @ heads.T
        sample, scores = self.features(texts), vectors @ heads.T
        by_words = sample @ weights
        centred = by_words - by_words.mean(axis=0)
        scale = (centred * scores).sum() / max((centred**2).sum(), 1e-9)
        weights *= scale
        offset = (scores - scale * by_words).mean(axis=0)

        rows = vstack([sample, *(rows for rows, _ in self._lessons)], format="csr")
        wanted = np.vstack([scores, *(kept.astype(np.float32) @ heads.T for _, kept in self._lessons)])
        if self._learned is None:
            self._learned = np.zeros_like(weights)
        _improve(self._learned, rows, wanted - offset - rows @ weights)
        weights += self._learned
        return lambda features: features @ weights + offset


def _improve(weights: Vectors, rows: csr_array, wanted: Vectors) -> None:
    """A few steps of ridge regression, on from the last fit. scikit-learn's solvers can only start afresh."""
    energy = np.bincount(rows.indices, rows.data**2, WIDTH)
    used = np.flatnonzero(energy)
    columns = (np.cumsum(energy > 0, dtype=np.int32) - 1)[rows.indices]
    rows = csr_array((rows.data, columns, rows.indptr), shape=(rows.shape[0], len(used)))
    diagonal = (energy[used, None] + _ALPHA).astype(np.float32)

    def operator(apply: Callable[[Vectors], Vectors], size: int) -> LinearOperator:
        return LinearOperator((size, size), lambda flat: apply(flat.reshape(len(used), -1)), dtype=np.float32)

    for first in range(0, wanted.shape[1] if len(used) else 0, _HEADS_AT_ONCE):
        heads = slice(first, first + _HEADS_AT_ONCE)
        start = weights[used, heads]
        solution, _ = cg(
            operator(lambda each: rows.T @ (rows @ each) + _ALPHA * each, start.size),
            (rows.T @ wanted[:, heads]).ravel(),
            start.ravel(),
            maxiter=_STEPS,
            M=operator(lambda each: each / diagonal, start.size),
        )
        weights[used, heads] = solution.reshape(start.shape)
