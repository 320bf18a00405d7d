"""The points that score highest under a vector or a linear head, to any depth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symptomrank.filters import Filter
from symptomrank.records import Head
from symptomrank.store.protocol import Collection, Match, Query, Searchable

_TIE_MARGIN = 16
_PAGE = 200_000
"""The most that the store is asked for at once, since it answers with a Python object for each point."""


class Matches(NamedTuple):
    points: NDArray[np.int64]
    scores: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        """Best first, and ties by point id. A point that comes twice has its first score."""
        points, scores = map(np.concatenate, zip(*parts, strict=True))
        points, first = np.unique(points, return_index=True)
        order = np.argsort(-scores[first], kind="stable")
        return cls(points[order], scores[first][order])

    def down_to(self, least: float) -> "Matches":
        return Matches(self.points[self.scores >= least], self.scores[self.scores >= least])


class Ceilings(NamedTuple):
    found: Matches
    bound: float
    """No other point scores more."""


class _Reading:
    """One query, from the top down."""

    def __init__(self, query: Query) -> None:
        self.query, self.depth = query._replace(limit=min(query.limit + _TIE_MARGIN, _PAGE)), query.limit
        self.pages: list[Matches] = []
        self.is_done = False

    def take(self, answer: Sequence[Match]) -> None:
        rows = np.fromiter(answer, [("point", np.int64), ("score", np.float64)], len(answer))
        limit = self.query.limit
        # The store gives ties in any order, so those at the end of a page are left to the next.
        sure = rows[rows["score"] > rows["score"][-1]] if len(answer) == limit else rows
        self.pages.append(Matches(sure["point"], sure["score"]))
        taken = self.query.offset + len(sure)
        self.is_done = len(answer) < limit or taken >= self.depth
        longer = not len(sure) or 4 * limit <= _PAGE
        self.query = self.query._replace(offset=taken, limit=4 * limit if longer else limit)

    def best(self) -> Matches:
        found = Matches.joined(self.pages)  # A write between two pages can repeat a point.
        return found.down_to(found.scores[self.depth - 1]) if len(found.points) > self.depth else found


def nearest(
    store: Searchable, queries: Sequence[Query], exact: bool, collection: Collection = "sentences"
) -> list[Matches]:
    """For each query, its `limit` best and all that tie with the last of them."""
    readings = list(map(_Reading, queries))
    while asked := [each for each in readings if not each.is_done]:
        answers = store.search(collection, [each.query for each in asked], exact)
        for reading, answer in zip(asked, answers, strict=True):
            reading.take(answer)
    return [each.best() for each in readings]


def ceilings(
    store: Searchable, heads: Sequence[Head], reach: int, exact: bool, filter: Filter
) -> list[Ceilings]:
    """For each head, up to about `reach` of its best. Unless `exact`, a score may be a little too high.

    The prior can't be part of a dot product, so the first-person points have a query of their own. The other
    query takes all points, since a scan with no filter is the quicker, and needs fewer, since they lack the prior.
    """
    sides = [[(True, reach), (None, (reach + 1) // 2)] if head.prior else [(None, reach)] for head in heads]
    queries = [
        Query(head.vector, limit, first_person, filter=filter, ceilings=True)
        for head, own in zip(heads, sides, strict=True)
        for first_person, limit in own
    ]
    answers = iter(nearest(store, queries, exact))

    def of(head: Head, own: Sequence[tuple[bool | None, int]]) -> Ceilings:
        parts, bound = [], -np.inf
        for first_person, limit in own:
            points, products = next(answers)
            parts.append(Matches(points, products + (head.bias + head.prior * bool(first_person))))
            if len(points) >= limit:
                bound = max(bound, parts[-1].scores[-1])
        return Ceilings(Matches.joined(parts).down_to(bound), bound)

    return list(map(of, heads, sides))
