"""What a guess is worth: how often such guesses have been hits, and which symptoms still miss the most."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from symptomrank.records import Scores, Vectors

_BATCHES_KEPT = 8
_HOPELESS = -3.0
_FIRST_SLOPE, _LEAST_SLOPE = 4.0, 1.0
_LEAST_LOGIT = -60.0
_LEAST_LAG = 0.4
"""A symptom that seems done still gets picks, or nothing could show that it is not."""


class Odds:
    """A gap is how far above a symptom's cut-off a sentence is guessed to be: a row for each sentence."""

    def __init__(self) -> None:
        self._outcomes: deque[tuple[Vectors, NDArray[np.bool_]]] = deque(maxlen=_BATCHES_KEPT)

    def record(self, gaps: Vectors, hits: NDArray[np.bool_]) -> None:
        """The gaps must have been guessed before the guesser saw these sentences."""
        self._outcomes.append((gaps, hits))

    def worth(self, blocks: Iterable[Vectors]) -> Scores:
        """The hits that each sentence is expected to bring. A symptom's count for more, the more it lags."""
        slope, intercepts = self._fit()
        chances = [expit((slope * gaps + intercepts).clip(min=_LEAST_LOGIT)) for gaps in blocks]
        missing = np.sum([each.sum(axis=0) for each in chances], axis=0)
        weights = (missing / missing.max()).clip(min=_LEAST_LAG) ** 2
        return np.concatenate([each @ weights for each in chances])

    def _fit(self) -> tuple[float, Vectors | float]:
        """A logistic curve, with one slope for all symptoms and an intercept for each."""
        if not self._outcomes:
            return _FIRST_SLOPE, 0.0
        gaps, hits = map(np.concatenate, zip(*self._outcomes, strict=True))
        hopeful = gaps > _HOPELESS
        if hits[hopeful].all() or not hits[hopeful].any():
            return _FIRST_SLOPE, 0.0
        symptoms = csr_array(np.eye(gaps.shape[1]))[np.nonzero(hopeful)[1]]
        model = LogisticRegression().fit(hstack([gaps[hopeful, None], symptoms]), hits[hopeful])
        slope, intercepts = model.coef_[0, 0], model.coef_[0, 1:] + model.intercept_
        return max(_LEAST_SLOPE, float(slope)), intercepts.astype(np.float32)
