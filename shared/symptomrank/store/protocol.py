"""What the rest of the code may ask of Qdrant, embedded or on a server."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

from symptomrank.filters import EVERYTHING, Filter
from symptomrank.records import Vectors

Collection = Literal["sentences", "preprocessed", "fits"]
Payload = dict[str, Any]


class Point(NamedTuple):
    id: int
    payload: Payload
    vector: Vectors | None


class Query(NamedTuple):
    vector: Vectors
    limit: int
    first_person: bool | None = None
    offset: int = 0
    """How many of the best points to pass over."""
    filter: Filter = EVERYTHING
    ceilings: bool = False
    """The caller scores the points itself. So unless the search is exact, a score may be a little too high."""


class Match(NamedTuple):
    id: int
    score: float


class Searchable(Protocol):
    """What ranking needs."""

    def upsert(
        self, collection: Collection, ids: Sequence[int], vectors: Vectors, payloads: Sequence[Payload]
    ) -> None: ...

    def retrieve(self, collection: Collection, ids: Sequence[int], vectors: bool = False) -> list[Point]:
        """The points that exist, in the order asked."""

    def search(
        self, collection: Collection, queries: Sequence[Query], exact: bool = False
    ) -> list[list[Match]]:
        """For each query, the highest dot products first. Ties come in any order."""


class Store(Searchable, Protocol):
    """Safe to share between threads. A store that can't be reached raises `UnavailableError`."""

    def delete(self, collection: Collection, ids: Sequence[int]) -> None: ...

    def flush(self) -> None:
        """Make every write so far survive a crash. Raises if one since the last flush may be lost."""

    def scroll(
        self, collection: Collection, start: int, limit: int, filter: Filter = EVERYTHING
    ) -> list[Point]:
        """The points with the lowest ids from `start` on, in order, without their vectors."""

    def facet(self, collection: Collection, key: str, limit: int) -> list[str]:
        """The values that points have under one of the filters' keys, the commonest first."""

    def count(self, collection: Collection, expected: int | None = None) -> int:
        """The number of points. A busy server lists them all, unless its estimate is what was `expected`."""

    def matching(self, filter: Filter) -> int:
        """The exact number of sentences that pass."""

    def clear(self, collection: Collection) -> None:
        """Delete every point."""

    def begin_load(self) -> None:
        """A bulk load follows: a server stops building its graph."""

    def end_load(self) -> None:
        """A server builds its graph again. Safe to call when no load was begun."""

    def optimize(self) -> None:
        """Build what makes searches faster, and wait for it."""

    def vacuum(self, thorough: bool = True) -> None:
        """Take deleted points, and every earlier version of them, off the disk. A write meanwhile may be lost.

        A server does that by copying all the other points. Unless `thorough`, a large collection there is
        only compacted, and its log keeps the latest changes until later ones replace them.
        """

    def ping(self) -> None: ...

    def close(self) -> None: ...
