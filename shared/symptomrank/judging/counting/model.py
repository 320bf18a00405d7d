"""What a stratified sample says of the sentences that nobody judged. docs/methods.md gives the model.

The last strata are huge, and their samples mostly hold no relevant sentence. Taken alone, each would give either
a zero with no error, or an upper limit of thousands. So they share a curve, of the rate against the rank.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, expit, logit

from symptomrank.judging.counting.design import Counts

Floats = NDArray[np.float64]

DRAWS = 4000

_SLOPES = np.arange(-1.5, 3.6, 0.25)
_LEVELS = 48
_PRIOR_POWER = 0.25
_FLOOR_STEPS = np.arange(-2.0, 4)
_FLOOR_MEDIAN, _FLOOR_SPREAD = 0.07, 2.0
_SHAPE = 1.25
_GROUP_EFFECTS = np.linspace(-6, 6, 49)
_GROUP_SPREAD = 2.0
_STANCE_WEIGHT = 4.0
_EDGE = 1e-12


class Tally(NamedTuple):
    """Of the whole sample or one group of it. Each array is by stratum."""

    sizes: Counts
    """In the population. A group's are estimated where a stratum was too large to keep."""
    kept: Counts
    judged: Counts
    relevant: Counts
    present: Counts
    denied: Counts


class Curves:
    """Every curve that the prior allows for these strata, on a grid."""

    def __init__(self, sizes: Counts) -> None:
        total = sizes.sum()
        ranks = np.log(np.cumsum(sizes) - sizes / 2)
        # By slope, level and stratum. The levels run from under one relevant sentence to nearly all.
        falls = -_SLOPES[:, None] * ranks
        lowest = np.log(0.05) - np.log(np.exp(falls) @ sizes)
        levels = np.linspace(lowest, 4 - falls.min(axis=1), _LEVELS, axis=1)
        rates = expit(levels[:, :, None] + falls[:, None, :])
        shares = rates @ sizes / total
        # The overall rate has a Beta(1/4, 1/4) prior. With no sign that the ranking works, flat curves then win.
        prior = np.gradient(logit(shares), axis=1) * (shares * (1 - shares)) ** _PRIOR_POWER
        # What the ranking is blind to lies evenly along it.
        floors = shares[..., None] * _FLOOR_MEDIAN * np.exp(_FLOOR_SPREAD * _FLOOR_STEPS)
        means = 1 - (1 - rates[:, :, None, :]) * np.exp(-floors[..., None])
        means = means.reshape(-1, len(sizes)).clip(1e-9, 1 - 1e-6)
        self._yes, self._no = _SHAPE / (1 - means), _SHAPE / means
        self._log_prior = (np.log(prior)[..., None] - _FLOOR_STEPS**2 / 2).ravel()
        self._log_prior -= betaln(self._yes, self._no).sum(axis=1)

    def rates(self, judged: Counts, relevant: Counts, rng: np.random.Generator, draws: int) -> Floats:
        """Posterior draws of each stratum's rate."""
        yes, no = self._yes + relevant, self._no + (judged - relevant)
        chosen = _choose(self._log_prior + betaln(yes, no).sum(axis=1), rng, draws)
        return np.asarray(rng.beta(yes[chosen], no[chosen])).clip(_EDGE, 1 - _EDGE)


def group_rates(rates: Floats, groups: list[Tally], rng: np.random.Generator) -> Iterator[Floats]:
    """Each group's own draws. It has one odds ratio to the others, in all strata. The groups cover the sample."""
    shifted = logit(rates.mean(axis=0)) + _GROUP_EFFECTS[:, None]
    prior = -((_GROUP_EFFECTS / _GROUP_SPREAD) ** 2) / 2
    effects = np.empty((len(rates), len(groups)))
    for place, group in enumerate(groups):
        fit = shifted @ group.relevant - np.logaddexp(0, shifted) @ group.judged
        effects[:, place] = _GROUP_EFFECTS[_choose(prior + fit, rng, len(rates))]
    # The effects move relevant sentences between the groups, and must add none.
    sizes = np.array([group.sizes for group in groups]) + _EDGE
    odds = logit(rates) - np.log(np.exp(effects) @ (sizes / sizes.sum(axis=0)))
    return (expit(odds + effect[:, None]) for effect in effects.T)


def present_shares(present: Counts, denied: Counts, rng: np.random.Generator, draws: int) -> Floats:
    """Draws of the share of each stratum's relevant sentences that say that the symptom is present."""
    overall = rng.beta(present.sum() + 0.5, denied.sum() + 0.5, (draws, 1)).clip(1e-3, 1 - 1e-3)
    return np.asarray(rng.beta(_STANCE_WEIGHT * overall + present, _STANCE_WEIGHT * (1 - overall) + denied))


def _choose(log_weights: Floats, rng: np.random.Generator, draws: int) -> Counts:
    weights = np.exp(log_weights - log_weights.max())
    return rng.choice(len(weights), draws, p=weights / weights.sum())
