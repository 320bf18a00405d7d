"""From scores to a list that every evaluator reads in the same order."""

from collections.abc import Sequence

import numpy as np

from symptomrank.limits import RANKING_DEPTH
from symptomrank.records import Scores, Vectors


def strictly_decreasing(scores: Sequence[float] | Scores) -> Vectors:
    """Nudges ties apart, since trec_eval reads scores as float32, sorts by them and ignores the rank.

    A run's usual depth gets gaps of a few float32 steps. Millions of those would add up, so deeper ranks get one.
    """
    values = np.array(scores, np.float64)
    top = values[:RANKING_DEPTH]
    gaps = np.arange(len(top)) * np.abs(top).max(initial=1) * 2.0**-21
    top[:] = np.minimum.accumulate(top + gaps) - gaps
    # The bits of a float32, less its sign, count its steps away from zero.
    steps = np.abs(values).astype(np.float32).view(np.int32) * np.sign(values).astype(np.int64)
    ranks = np.arange(len(values))
    apart = np.minimum.accumulate(steps + ranks) - ranks
    return np.asarray(np.abs(apart).astype(np.int32).view(np.float32) * np.sign(apart), np.float32)
