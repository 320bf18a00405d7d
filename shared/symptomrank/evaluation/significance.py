"""Whether a difference between two runs is more than the luck of the symptoms."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev


def paired_p_value(one: Sequence[float], other: Sequence[float]) -> float:
    """Student's paired t-test, two-sided. Equal runs get 1."""
    from scipy.special import stdtr  # scipy.stats takes several times as long to load

    differences = [first - second for first, second in zip(one, other, strict=True)]
    mean, error = abs(fmean(differences)), stdev(differences) / sqrt(len(differences))
    if not error:
        return 0.0 if mean else 1.0
    return float(2 * stdtr(len(differences) - 1, -mean / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which limits the chance of even one false claim among them all."""
    corrected, highest = list(p_values), 0.0
    for step, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - step) * p_values[place])
        corrected[place] = min(1.0, highest)
    return corrected
