"""The points that score highest under a linear head, to any depth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symptomrank.filters import EVERYTHING, Filter
from symptomrank.records import Head
from symptomrank.store.protocol import Collection, Query, Searchable

_TIE_MARGIN = 16
_PAGE = 200_000
"""The most that the store is asked for at once, since it answers with a Python object for each point."""


class Matches(NamedTuple):
    points: NDArray[np.int64]
    scores: NDArray[np.float64]


class _Side:
    """One query, read from the top down. The prior can't be part of a dot product, so each side of it has one."""

    def __init__(self, head: Head, first_person: bool | None) -> None:
        self.head, self.first_person = head, first_person
        self.pages: list[Matches] = []
        self.taken = 0
        self.bound = np.inf
        """No point that is still to come scores more."""

    def take(self, answer: Sequence[tuple[int, float]], limit: int) -> None:
        rows = np.fromiter(answer, [("point", np.int64), ("score", np.float64)], len(answer))
        scores = rows["score"] + (self.head.bias + self.head.prior * bool(self.first_person))
        self.bound = scores[-1] if len(answer) == limit else -np.inf
        # The store gives ties in any order, so those at the end of a page are left to the next.
        sure = scores > self.bound
        self.pages.append(Matches(rows["point"][sure], scores[sure]))
        self.taken += int(sure.sum())


def nearest(
    store: Searchable,
    heads: Sequence[Head],
    depth: int,
    exact: bool,
    collection: Collection = "sentences",
    filter: Filter = EVERYTHING,
    ceilings: bool = False,
) -> list[Matches]:
    """For each head, its `depth` best and all that tie with the last of them. Ties go by point id."""
    sides = [[_Side(head, side) for side in ((True, False) if head.prior else (None,))] for head in heads]
    limit = min(depth + _TIE_MARGIN, _PAGE)
    while asked := [side for own in sides for side in _unfinished(own, depth)]:
        queries = [
            Query(side.head.vector, limit, side.first_person, side.taken, filter, ceilings) for side in asked
        ]
        for side, answer in zip(asked, store.search(collection, queries, exact), strict=True):
            side.take(answer, limit)
        if any(not len(side.pages[-1].points) for side in asked) or 4 * limit <= _PAGE:
            limit *= 4
    return [_best(own, depth) for own in sides]


def _unfinished(sides: list[_Side], depth: int) -> list[_Side]:
    cut_off = -np.inf
    if sum(side.taken for side in sides) >= depth:
        scores = np.concatenate([page.scores for side in sides for page in side.pages])
        cut_off = np.partition(scores, -depth)[-depth]
    return [side for side in sides if side.bound > -np.inf and side.bound >= cut_off]


def _best(sides: list[_Side], depth: int) -> Matches:
    points, scores = map(np.concatenate, zip(*(page for side in sides for page in side.pages), strict=True))
    points, first = np.unique(points, return_index=True)  # A write between two pages can repeat a point.
    scores = scores[first]
    order = np.argsort(-scores, kind="stable")
    if len(order) > depth:
        order = order[scores[order] >= scores[order[depth - 1]]]
    return Matches(points[order], scores[order])
