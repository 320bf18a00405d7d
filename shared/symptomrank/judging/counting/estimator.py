"""From a judged sample to totals and rates, each with a 95% interval. The same input gives the same figures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

from symptomrank.judging.counting import model
from symptomrank.judging.counting.design import Counts
from symptomrank.judging.counting.figures import MORE_VERDICTS, Figures, Interval
from symptomrank.judging.counting.model import DRAWS, Floats, Tally

Mask = NDArray[np.bool_]

_QUANTILES = (0.5, 0.01, 0.97)
"""A total's posterior leans to the right, so this is both shorter and surer than 2.5% to 97.5%."""
_FUTURES = 21


class Label(IntEnum):
    UNJUDGED = -1
    NOT_RELEVANT = 0
    RELEVANT = 1
    """With no word on whether the symptom is present."""
    PRESENT = 2
    DENIED = 3


class Totals(NamedTuple):
    """Draws for one group, by stratum."""

    tally: Tally
    sentences: Counts
    relevant: Counts
    present: Counts | None

    def figures(self, strata: slice = slice(None)) -> Figures:
        sentences = np.maximum(self.sentences[:, strata].sum(axis=1), 1)
        relevant, found = self.relevant[:, strata].sum(axis=1), self.tally.relevant[strata].sum()
        present = None if self.present is None else self.present[:, strata].sum(axis=1)
        found_present = self.tally.present[strata].sum()
        return Figures(
            sentences=int(self.tally.sizes[strata].sum()),
            judged=int(self.tally.judged[strata].sum()),
            found=int(found),
            relevant=_interval(relevant, found),
            relevant_rate=_interval(relevant / sentences, found),
            present=None if present is None else _interval(present, found_present),
            present_rate=None if present is None else _interval(present / sentences, found_present),
        )


@dataclass(frozen=True)
class Estimator:
    sizes: Counts
    """Of the strata."""
    strata: Counts
    """Of each kept sentence, in the order of judging."""
    labels: Counts
    draws: int = DRAWS

    def totals(self, inside: Mask) -> Totals:
        """Of the sentences like these kept ones."""
        return next(self.by_group(np.where(inside, 0, -1)))

    def by_group(self, groups: Counts) -> Iterator[Totals]:
        """`groups` numbers each kept sentence's group from 0, and is -1 for those in none."""
        rng = np.random.default_rng(0)
        tallies = [self._tally(groups == group) for group in range(groups.max() + 1)]
        rest = [self._tally(groups < 0)] if groups.min() < 0 else []
        rates = model.group_rates(self._rates, tallies + rest, rng)
        return (self._totals(tally, next(rates), rng) for tally in tallies)

    def model_free(self, inside: Mask) -> Interval | None:
        """Each verdict stands for its share of its stratum, whatever the other strata show.

        The interval is the gamma one for a weighted sum of counts: its upper end allows for one more relevant
        sentence where a verdict stands for most. None until every stratum has a verdict.
        """
        whole, own = self._whole, self._tally(inside)
        if (whole.judged == 0)[whole.sizes > 0].any():
            return None
        weights = (whole.sizes - whole.judged) / np.maximum(whole.judged, 1)
        unseen, variance, largest = weights @ own.relevant, weights**2 @ own.relevant, weights.max()
        ends = _gamma(unseen, variance, 0.025), _gamma(unseen + largest, variance + largest**2, 0.975)
        unjudged = (own.sizes - own.judged).sum()
        return Interval(*(float(own.relevant.sum() + min(each, unjudged)) for each in (unseen, *ends)))

    def narrowing(self, inside: Mask) -> float | None:
        """The interval's likely width after more verdicts, as a share of its width now. None if all are judged."""
        rng, coming = np.random.default_rng(0), np.flatnonzero(self.labels < 0)[:MORE_VERDICTS]
        if not len(coming):
            return None
        widths = []
        for rates in self._rates[:_FUTURES]:
            labels = self.labels.clip(max=Label.RELEVANT)
            labels[coming] = rng.random(len(coming)) < rates[self.strata[coming]]
            widths.append(
                replace(self, labels=labels, draws=DRAWS // 2).totals(inside).figures().relevant.width
            )
        now = self.totals(inside).figures().relevant.width
        return min(1.0, float(np.median(widths)) / now) if now else 1.0

    @cached_property
    def _whole(self) -> Tally:
        return self._tally(np.ones(len(self.strata), bool))

    @cached_property
    def _rates(self) -> Floats:
        curves, whole = _curves(tuple(self.sizes)), self._whole
        return curves.rates(whole.judged, whole.relevant, np.random.default_rng(1), self.draws)

    def _tally(self, inside: Mask) -> Tally:
        strata, labels, length = self.strata[inside], self.labels[inside], len(self.sizes)
        kept = np.bincount(strata, minlength=length)
        share = kept / np.maximum(np.bincount(self.strata, minlength=length), 1)
        chosen = labels >= 0, labels > 0, labels == Label.PRESENT, labels == Label.DENIED
        counts = (np.bincount(strata[each], minlength=length) for each in chosen)
        return Tally(np.rint(self.sizes * share).astype(np.int64), kept, *counts)

    def _totals(self, own: Tally, rates: Floats, rng: np.random.Generator) -> Totals:
        whole = self._whole
        # Of the sentences that were not kept, it is not known which are the group's.
        share = rng.beta(own.kept + 1e-9, whole.kept - own.kept + 1e-9, rates.shape)
        sentences = own.kept + rng.binomial(whole.sizes - whole.kept, share)
        relevant = own.relevant + rng.binomial(sentences - own.judged, rates)
        present = None
        if (whole.present + whole.denied).any():
            shares = model.present_shares(own.present, own.denied, rng, self.draws)
            present = own.present + rng.binomial(relevant - own.present - own.denied, shares)
        return Totals(own, sentences, relevant, present)


@lru_cache(4)
def _curves(sizes: tuple[int, ...]) -> model.Curves:
    return model.Curves(np.maximum(sizes, 1))


def _interval(draws: Counts | Floats, found: int) -> Interval:
    """With none found, there may be none."""
    middle, low, high = map(float, np.quantile(draws, _QUANTILES, method="nearest"))
    return Interval(middle, low if found else 0.0, high)


def _gamma(mean: float, variance: float, quantile: float) -> float:
    return float(gammaincinv(mean**2 / variance, quantile) * variance / mean) if mean else 0.0
