"""Points and queries as Qdrant may see them: checked, in plain types, and in short requests.

Unchecked, NaN would rank first, and a vector of the wrong size would apply half of a batch.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from symptomrank.errors import InputError
from symptomrank.records import Vectors
from symptomrank.store.protocol import Payload, Point, Query

_POINTS = 1000
# The embedded engine answers one call at a time, and a batch costs nearly the sum of its queries.
_QUERIES = 11
# A server takes 32 MB a request. In JSON a character needs 6 bytes at most, and a number about 24.
_BYTES = 24_000_000
_LARGEST_NUMBER = float(np.finfo(np.float16).max)


def id_batches(ids: Sequence[int]) -> Iterator[list[int]]:
    distinct = list(dict.fromkeys(map(int, ids)))
    return (distinct[start : start + _POINTS] for start in range(0, len(distinct), _POINTS))


def point_batches(
    ids: Sequence[int], vectors: Vectors, payloads: Sequence[Payload], dimension: int
) -> Iterator[tuple[list[int], Vectors, list[Payload]]]:
    """All the vectors are checked before the first batch comes."""
    if not len(ids):
        return
    matrix, starts, size = _checked(vectors, len(ids), dimension), [0], 0
    for position, (_, payload) in enumerate(zip(ids, payloads, strict=True)):
        cost = 24 * dimension + 6 * sum(len(str(value)) for value in payload.values())
        if size and (size + cost > _BYTES or position - starts[-1] == _POINTS):
            starts.append(position)
            size = 0
        size += cost
    for part in map(slice, starts, [*starts[1:], len(ids)]):
        yield list(map(int, ids[part])), matrix[part], list(payloads[part])


def query_batches(queries: Sequence[Query], dimension: int) -> Iterator[dict[int, Query]]:
    """By position, those that differ only in their vector. Qdrant scores such a batch in one pass."""
    if not queries:
        return
    matrix = _checked([query.vector for query in queries], len(queries), dimension)
    alike: dict[tuple[object, ...], dict[int, Query]] = {}
    for position, query in enumerate(queries):
        plain = query._replace(vector=matrix[position], limit=int(query.limit), offset=int(query.offset))
        alike.setdefault(plain[1:], {})[position] = plain
    for group in alike.values():
        members = list(group.items())
        yield from (dict(members[start : start + _QUERIES]) for start in range(0, len(members), _QUERIES))


def in_order(ids: Sequence[int], points: Iterable[Point]) -> list[Point]:
    found = {point.id: point for point in points}
    return [found[id] for id in ids if id in found]


def _checked(vectors: ArrayLike, count: int, dimension: int) -> Vectors:
    try:
        matrix = np.ascontiguousarray(vectors, np.float32).reshape(count, dimension)
    except ValueError:
        raise InputError(
            f"The store needs one vector of {dimension} numbers for each point or query."
        ) from None
    if not (np.abs(matrix) <= _LARGEST_NUMBER).all():
        raise InputError("A vector holds NaN or a number too large to store. Try another model or precision.")
    return matrix
