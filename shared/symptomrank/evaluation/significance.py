"""Whether a difference between two runs is more than the luck of the symptoms."""

from collections.abc import Sequence
from math import atan2, cos, pi, sin, sqrt
from statistics import fmean, stdev


def paired_p_value(one: Sequence[float], other: Sequence[float]) -> float:
    """Student's paired t-test, two-sided. Equal runs get 1.

    Importing SciPy would take as long as the rest of `evaluate`. For whole degrees of freedom the
    distribution is a finite series in the angle atan(t / sqrt(freedom)), which the tests hold to SciPy.
    """
    differences = [first - second for first, second in zip(one, other, strict=True)]
    freedom = len(differences) - 1
    angle = atan2(abs(fmean(differences)), stdev(differences) * sqrt(freedom / len(differences)))
    odd = freedom % 2
    series, term = 0.0, sin(angle) * cos(angle) ** odd
    for power in range(odd, freedom, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return max(0.0, 1 - (2 / pi * (angle + series) if odd else series))
