"""Our queries and filters as the engine's."""

from typing import Literal

import numpy as np
import qdrant_edge as edge

from symptomrank.filters import Filter
from symptomrank.store import graph
from symptomrank.store.conditions import DAY, FIELDS, Conditions
from symptomrank.store.protocol import Query

Way = Literal["exact", "graph", "codes"]
"""`codes` scans the 4-bit copies of the vectors that a large collection has."""

GRAPH_DEPTH = 100
"""Deeper than this, the wide search that a graph needs is slower than a scan of our small segments."""
_CODES_DEPTH = 100_000
"""Deeper than this, scoring the candidates again costs more than an exact scan."""
_SPARE = 2
_CODE_ERROR = 0.1
"""The length of what 4 bits take from a unit vector. It points anywhere, so a dot product gets little of it."""
_DEVIATIONS = 2


def way_of(query: Query, exact: bool, has_codes: bool) -> Way:
    depth = query.offset + query.limit
    if has_codes and not exact and depth <= _CODES_DEPTH:
        return "codes"
    return "exact" if exact or query.filter or depth > GRAPH_DEPTH else "graph"


def request(query: Query, way: Way, is_wide: bool) -> edge.QueryRequest:
    nearest, depth = edge.Query.Nearest(query.vector.tolist()), query.offset + query.limit
    only, first = engine_filter(query.filter, query.first_person, is_wide), None
    params = edge.SearchParams(hnsw_ef=graph.search_breadth(depth), exact=way == "exact")
    if way == "codes":
        # The engine's own rescoring would read that many whole vectors in every segment.
        params = edge.SearchParams(quantization=edge.QuantizationSearchParams(rescore=False))
        if not query.ceilings:
            first = [edge.Prefetch(_SPARE * depth + 64, nearest, params=params, filter=only)]
            params, only = edge.SearchParams(exact=True), None
    return edge.QueryRequest(
        query.limit, query.offset, nearest, first, False, False, filter=only, params=params
    )


def margin(query: Query, way: Way) -> float:
    """What makes a ceiling of a score from the codes."""
    if way != "codes" or not query.ceilings:
        return 0.0
    return _DEVIATIONS * _CODE_ERROR * float(np.linalg.norm(query.vector) / np.sqrt(len(query.vector)))


def engine_filter(
    filter: Filter, first_person: bool | None = None, is_wide: bool = False
) -> edge.Filter | None:
    """`is_wide` says that it passes a large share of the points."""
    choices, days = Conditions.of(filter)
    must: list[edge.FieldCondition | edge.Filter] = [
        edge.FieldCondition(FIELDS, edge.MatchAny(each)) for each in choices
    ]
    if days:
        period = edge.FieldCondition(DAY, range=edge.RangeFloat(gte=days[0], lte=days[1]))
        # Negated twice, so that the engine goes through the points in their order on disk, and not by date.
        must.append(edge.Filter(must_not=[edge.Filter(must_not=[period])]) if is_wide else period)
    if first_person is not None:
        # The binding takes Python's own True for the integer 1, which matches nothing.
        match = edge.MatchValue(np.bool_(first_person))  # type: ignore[arg-type]
        must.append(edge.FieldCondition("first_person", match))
    return edge.Filter(must=[*must]) if must else None
