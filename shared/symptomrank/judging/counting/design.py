"""Which ranks are sampled, and in what order they are judged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

FIRST_STRATUM = 25
KEPT = 40_000
"""Far more than anyone judges: the rest tell how each stratum divides into groups and months."""
_ALLOCATION_POWER = 0.25


class Design(NamedTuple):
    sizes: Counts
    """Of the strata, from the top of the ranking."""
    places: Counts
    """The places in the ranking, from 0, in the order of judging."""
    strata: Counts
    """The stratum of each."""


def draw(sentences: int, seed: int, kept: int = KEPT) -> Design:
    """Wherever the order is cut, what comes before is a simple random sample of each stratum."""
    rng = np.random.default_rng(seed)
    sizes = stratum_sizes(sentences)
    places, strata, turns = [], [], []
    for stratum, (size, start) in enumerate(zip(sizes, np.cumsum(sizes) - sizes, strict=True)):
        taken = min(size, kept // (len(sizes) - stratum))
        kept -= taken
        places.append(start + rng.choice(size, taken, replace=False))
        strata.append(np.full(taken, stratum))
        # Each stratum comes round at its own pace. The jitter keeps an assessor from guessing the rank.
        turns.append((np.arange(taken) + rng.random(taken)) / size**_ALLOCATION_POWER)
    order = np.argsort(np.concatenate(turns))
    return Design(sizes, np.concatenate(places)[order], np.concatenate(strata)[order])


def stratum_sizes(sentences: int) -> Counts:
    """Each is as large as all before it. The last takes in a remainder of under half its size."""
    ends = [FIRST_STRATUM]
    while ends[-1] * 1.25 < sentences:
        ends.append(2 * ends[-1])
    return np.diff([0, *ends[:-1], sentences])
