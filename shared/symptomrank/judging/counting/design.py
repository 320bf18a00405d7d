"""Which ranks are sampled, and in what order they are judged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

FIRST_STRATUM = 25
KEPT = 40_000
"""Far more than anyone judges: the rest tell how each stratum divides into groups and months."""
RANKED = FIRST_STRATUM * 2**9
"""How deep the ranking goes. The strata below are cut from a sample of the rest."""
SAMPLED = 50_000
_ALLOCATION_POWER = 0.25


class Design(NamedTuple):
    sizes: Counts
    """Of the strata, from the top of the ranking."""
    places: Counts
    """The places in the list, from 0, in the order of judging."""
    strata: Counts
    """The stratum of each."""


def draw(sentences: int, seed: int, kept: int = KEPT, top: int = 0, rest: int | None = None) -> Design:
    """Wherever the order is cut, what comes before is a simple random sample of each stratum.

    The list has all the sentences, or the `top` ones and then `rest` that stand for the others.
    """
    rng = np.random.default_rng(seed)
    sizes = stratum_sizes(sentences)
    edges = np.r_[0, np.cumsum(sizes)]
    if rest:
        edges = np.where(edges > top, top - (top - edges) * rest // (sentences - top), edges)
        steps = np.arange(len(edges))
        edges = np.maximum.accumulate(edges - steps) + steps  # so that no stratum is empty
    places, strata, turns = [], [], []
    for stratum, (size, start, listed) in enumerate(zip(sizes, edges[:-1], np.diff(edges), strict=True)):
        taken = min(listed, kept // (len(sizes) - stratum))
        kept -= taken
        places.append(start + rng.choice(listed, taken, replace=False))
        strata.append(np.full(taken, stratum))
        # Each stratum comes round at its own pace. The jitter keeps an assessor from guessing the rank.
        turns.append((np.arange(taken) + rng.random(taken)) / size**_ALLOCATION_POWER)
    order = np.argsort(np.concatenate(turns))
    return Design(sizes, np.concatenate(places)[order], np.concatenate(strata)[order])


def whole_strata(ranked: int) -> int:
    """How much of a ranking to use, so that no stratum is partly ranked and partly sampled."""
    return FIRST_STRATUM << ((ranked // FIRST_STRATUM).bit_length() - 1) if ranked >= FIRST_STRATUM else 0


def stratum_sizes(sentences: int) -> Counts:
    """Each is as large as all before it. The last takes in a remainder of under half its size."""
    ends = [FIRST_STRATUM]
    while ends[-1] * 1.25 < sentences:
        ends.append(2 * ends[-1])
    return np.diff([0, *ends[:-1], sentences])
