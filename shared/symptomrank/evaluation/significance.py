"""Whether a difference between two runs is more than the luck of the symptoms."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev


def paired_p_value(one: Sequence[float], other: Sequence[float]) -> float:
    """Student's paired t-test, two-sided. Equal runs get 1."""
    from scipy.special import stdtr  # scipy.stats takes longer to import than a whole evaluation

    differences = [first - second for first, second in zip(one, other, strict=True)]
    mean, error = fmean(differences), stdev(differences) / sqrt(len(differences))
    if not error:
        return 0.0 if mean else 1.0
    return float(2 * stdtr(len(differences) - 1, -abs(mean) / error))
