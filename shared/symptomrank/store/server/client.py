"""The store protocol, spoken to a Qdrant server."""

import time
from collections.abc import Sequence
from operator import methodcaller
from typing import Any

import numpy as np
from qdrant_client import models

from symptomrank.errors import UnavailableError
from symptomrank.filters import EVERYTHING, Filter
from symptomrank.records import Vectors
from symptomrank.store import graph
from symptomrank.store.batches import id_batches, in_order, point_batches, query_batches
from symptomrank.store.conditions import DAY, FIELDS, Conditions, unindexed
from symptomrank.store.protocol import Collection, Match, Payload, Point, Query
from symptomrank.store.server.layout import NAMES, Layout, claim, index_key
from symptomrank.store.server.remote import TIMEOUT_SECONDS, Remote
from symptomrank.store.server.rewrite import rewrite

_GRAPH_DEPTH = 10_000
"""A graph search that is wide enough for more is slower than a scan."""
_SEARCHED = (NAMES["sentences"], NAMES["preprocessed"])
_POLL_SECONDS = 0.2
_QUICK_TO_COPY = 50_000
# The least that a server allows, and its own defaults.
_EAGER_VACUUM = models.OptimizersConfigDiff(deleted_threshold=1e-9, vacuum_min_vector_number=100)
_USUAL_VACUUM = models.OptimizersConfigDiff(deleted_threshold=0.2, vacuum_min_vector_number=1000)


class ServerStore:
    def __init__(self, remote: Remote, layout: Layout) -> None:
        self._remote = remote
        self._dimension = layout.dimension
        self._indexed: dict[Collection, set[str]] = {each: set() for each in NAMES}
        try:
            self._shards = {each: claim(remote, each, layout) for each in NAMES}
        except BaseException:
            remote.close()
            raise

    def upsert(
        self, collection: Collection, ids: Sequence[int], vectors: Vectors, payloads: Sequence[Payload]
    ) -> None:
        if unindexed(payloads, self._indexed[collection]):
            held = self._info(NAMES[collection]).payload_schema.keys()
            for key in (missing := unindexed(payloads, held)):
                index_key(self._remote, NAMES[collection], key)
            self._indexed[collection] = {*held, *missing}
        for some_ids, matrix, some_payloads in point_batches(ids, vectors, payloads, self._dimension):
            batch = models.Batch(ids=[*some_ids], vectors=matrix.tolist(), payloads=[*some_payloads])
            self._remote.write(methodcaller("upsert", NAMES[collection], batch))

    def delete(self, collection: Collection, ids: Sequence[int]) -> None:
        for batch in id_batches(ids):
            self._remote.write(methodcaller("delete", NAMES[collection], batch))

    def flush(self) -> None:
        """Nothing to do: each write has waited for the server's log."""

    def retrieve(self, collection: Collection, ids: Sequence[int], vectors: bool = False) -> list[Point]:
        points = []
        for batch in id_batches(ids):
            for record in self._remote.read(
                methodcaller("retrieve", NAMES[collection], batch, True, vectors)
            ):
                vector = np.array(record.vector, np.float32) if vectors else None
                points.append(Point(record.id, record.payload or {}, vector))
        return in_order(ids, points)

    def search(
        self, collection: Collection, queries: Sequence[Query], exact: bool = False
    ) -> list[list[Match]]:
        # Unless a search is exact, each of several shards is asked for only its likely share of the limit.
        spare = 2 if self._shards[collection] > 1 and not exact else 1
        answers: dict[int, Any] = {}
        for batch in query_batches(queries, self._dimension):
            requests = [_request(query, spare, exact) for query in batch.values()]
            call = methodcaller("query_batch_points", NAMES[collection], requests, timeout=TIMEOUT_SECONDS)
            answers.update(zip(batch, self._remote.read(call), strict=True))
        return [
            [Match(point.id, point.score) for point in answers[position].points[: query.limit]]
            for position, query in enumerate(queries)
        ]

    def scroll(
        self, collection: Collection, start: int, limit: int, filter: Filter = EVERYTHING
    ) -> list[Point]:
        call = methodcaller("scroll", NAMES[collection], _filter(filter), limit=limit, offset=start)
        records, _ = self._remote.read(call)
        return [Point(int(record.id), record.payload or {}, None) for record in records]

    def facet(self, collection: Collection, key: str, limit: int) -> list[str]:
        name = NAMES[collection]
        if key not in self._remote.read(methodcaller("get_collection", name)).payload_schema:
            return []
        hits = self._remote.read(methodcaller("facet", name, key, limit=limit, timeout=TIMEOUT_SECONDS)).hits
        return [str(hit.value) for hit in hits if hit.count]

    def count(self, collection: Collection, expected: int | None = None) -> int:
        info = self._remote.read(lambda client: client.get_collection(NAMES[collection]))
        # The sum of the segments' sizes is off only while an optimizer moves points among them.
        if (estimate := info.points_count or 0) == expected or info.status == models.CollectionStatus.GREEN:
            return estimate
        return self._remote.read(lambda client: client.count(NAMES[collection], exact=True)).count

    def matching(self, filter: Filter) -> int:
        if not filter:
            return self.count("sentences")
        call = methodcaller("count", NAMES["sentences"], _filter(filter), exact=True, timeout=TIMEOUT_SECONDS)
        return int(self._remote.read(call).count)

    def clear(self, collection: Collection) -> None:
        self._remote.write(lambda client: client.delete(NAMES[collection], models.Filter()))

    def begin_load(self) -> None:
        """A graph that is already built stays, since searches go on meanwhile."""
        for name in _SEARCHED:
            if not self._info(name).indexed_vectors_count:
                self._update(name, hnsw_config=models.HnswConfigDiff(m=0))

    def end_load(self) -> None:
        # Any update restarts the optimizers, and so throws away a graph that is half built.
        for name in _SEARCHED:
            if not self._info(name).config.hnsw_config.m:
                self._update(name, hnsw_config=models.HnswConfigDiff(m=graph.LINKS))

    def optimize(self) -> None:
        self.end_load()
        self._settle(_SEARCHED)

    def vacuum(self, thorough: bool = True) -> None:
        for name in NAMES.values():
            if thorough or (self._info(name).points_count or 0) <= _QUICK_TO_COPY:
                rewrite(self._remote, name, self._dimension)
            else:
                self._update(name, optimizers_config=_EAGER_VACUUM)
                self._settle([name])
                self._update(name, optimizers_config=_USUAL_VACUUM)

    def ping(self) -> None:
        self._remote.probe(lambda client: client.get_collection(NAMES["sentences"]))

    def close(self) -> None:
        self._remote.close()

    def _info(self, name: str) -> models.CollectionInfo:
        return self._remote.write(lambda client: client.get_collection(name))

    def _update(self, name: str, **changes: Any) -> None:
        self._remote.write(lambda client: client.update_collection(name, **changes))

    def _settle(self, names: Sequence[str]) -> None:
        """Wait for the optimizers. They need a moment to start, and until then a collection is green."""
        while names:
            time.sleep(_POLL_SECONDS)
            states = {name: self._info(name).status for name in names}
            for name, state in states.items():
                if state == models.CollectionStatus.RED:
                    raise UnavailableError(
                        f"{self._remote.name} failed to optimize {name}. Its log says why."
                    )
                if state == models.CollectionStatus.GREY:  # paused since a restart, until any update
                    self._update(name, optimizers_config=models.OptimizersConfigDiff())
            names = [name for name in names if states[name] != models.CollectionStatus.GREEN]


def _filter(filter: Filter, first_person: bool | None = None) -> models.Filter | None:
    choices, days = Conditions.of(filter)
    must = [models.FieldCondition(key=FIELDS, match=models.MatchAny(any=each)) for each in choices]
    if days:
        must.append(models.FieldCondition(key=DAY, range=models.Range(gte=days[0], lte=days[1])))
    if first_person is not None:
        must.append(models.FieldCondition(key="first_person", match=models.MatchValue(value=first_person)))
    return models.Filter(must=[*must]) if must else None


def _request(query: Query, spare: int, exact: bool) -> models.QueryRequest:
    depth = query.offset + query.limit
    return models.QueryRequest(
        query=query.vector.tolist(),
        filter=_filter(query.filter, query.first_person),
        limit=query.limit * spare,
        offset=query.offset,
        # A graph loses its way among the few points that a filter leaves.
        params=models.SearchParams(
            hnsw_ef=graph.search_breadth(depth), exact=exact or bool(query.filter) or depth > _GRAPH_DEPTH
        ),
        with_payload=False,
    )
