"""Runs a batch of queries that differ only in their vectors."""

import qdrant_edge as edge

from symptomrank.filters import EVERYTHING
from symptomrank.store.embedded.requests import Way, engine_filter, request
from symptomrank.store.protocol import Query

_WIDE_SHARE = 0.3
"""Testing every point against a filter that passes more than this costs more than it saves."""
_TESTS_TO_A_HIT = 200
"""One more hit in an answer costs about as much as testing so many points."""
_SPARE = 1.5

Answers = list[list[edge.ScoredPoint]]


def answers(shard: edge.EdgeShard, queries: list[Query], way: Way) -> Answers:
    """A wide filter is first tried on the top of the whole order, which gives the same list if enough passes."""
    query = queries[0]
    depth, only = query.offset + query.limit, engine_filter(query.filter)
    if only is None:
        return _direct(shard, queries, way)
    matching = shard.count(edge.CountRequest(False, only))
    share = min(1, matching / max(1, shard.info().points_count))
    if share < _WIDE_SHARE or _TESTS_TO_A_HIT * (reach := int(_SPARE * depth / share) + 1) > matching:
        return _direct(shard, queries, way, share >= _WIDE_SHARE)
    tops = _direct(shard, [each._replace(filter=EVERYTHING, offset=0, limit=reach) for each in queries], way)
    ids = {point.id for top in tops for point in top}
    among = edge.Filter(must=[edge.HasIdCondition(ids), only])
    passed = {
        each.id for each in shard.scroll(edge.ScrollRequest(None, len(ids) + 1, among, False, False))[0]
    }
    found = [[point for point in top if point.id in passed] for top in tops]
    short = [place for place, top in enumerate(tops) if len(found[place]) < depth and len(top) == reach]
    again = dict(zip(short, _direct(shard, [queries[place] for place in short], way, True), strict=True))
    return [again.get(place, each[query.offset : depth]) for place, each in enumerate(found)]


def _direct(shard: edge.EdgeShard, queries: list[Query], way: Way, is_wide: bool = False) -> Answers:
    requests = [request(each, way, is_wide) for each in queries]
    return shard.query_batch(edge.QueryBatchRequest(requests)) if requests else []
