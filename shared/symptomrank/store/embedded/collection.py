"""One collection in the embedded engine. Only the host runs this, on a thread for each connection."""

import marshal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

import numpy as np
import qdrant_edge as edge

from symptomrank.errors import UnavailableError
from symptomrank.filters import EVERYTHING, Filter
from symptomrank.records import Vectors
from symptomrank.store.conditions import unindexed
from symptomrank.store.embedded import layout, rebuild, searching
from symptomrank.store.embedded.disk import require_space
from symptomrank.store.embedded.read_ahead import ReadAhead
from symptomrank.store.embedded.requests import engine_filter, margin, way_of
from symptomrank.store.protocol import Payload, Query

# Real ids have 63 bits.
_SPARE_ID = 2**64 - 1


class EdgeCollection:
    """Its shard is made at the first upsert, and loaded at the first use."""

    def __init__(self, path: Path) -> None:
        rebuild.tidy(path)
        self._path = path
        self._loaded: edge.EdgeShard | None = None
        self._read_ahead = ReadAhead(path)
        # A rebuild holds `_writing` throughout, and `_using` only at its two ends.
        self._writing, self._using = Lock(), Lock()

    def upsert(self, ids: list[int], vectors: Vectors, payloads: list[Payload]) -> None:
        points = list(map(edge.Point, ids, map(np.ndarray.tolist, vectors), payloads))
        with self._writing:
            require_space(self._path.parent, vectors.nbytes + 4 * len(marshal.dumps(payloads)))
            self._make_room(vectors.shape[1])
        with self._writing, self._using:
            layout.index_keys(self._shard, unindexed(payloads, self._shard.info().payload_schema))
            if self._path.name == "fits":
                # A crash can tear an overwrite, and no ledger would redo this one. A lost fit is made anew.
                self._shard.update(edge.UpdateOperation.delete_points(list(ids)))
            self._shard.update(edge.UpdateOperation.upsert_points(points))

    def delete(self, ids: list[int]) -> None:
        self._remove(edge.UpdateOperation.delete_points(list(ids)))

    def clear(self) -> None:
        self._remove(edge.UpdateOperation.delete_points_by_filter(edge.Filter()))

    def retrieve(self, ids: list[int], vectors: bool) -> tuple[list[tuple[object, object]], Vectors]:
        """The vectors come as one matrix, since an array for each would take as long to send as to find."""
        with self._using:
            records = self._shard.retrieve(list(ids), True, vectors) if self._path.exists() else []
        matrix = np.array([record.vector for record in records if vectors], np.float32)
        return [(record.id, record.payload) for record in records], matrix

    def search(self, queries: list[Query], exact: bool) -> list[list[tuple[object, float]]]:
        """The queries differ only in their vectors."""
        with self._using:
            if not self._path.exists():
                return [[] for _ in queries]
            way = way_of(queries[0], exact, layout.has_codes(self._path))
            if way != "graph":
                self._read_ahead(codes=way == "codes")
            answers = searching.answers(self._shard, queries, way)
        margins = [margin(query, way) for query in queries]
        return [
            [(point.id, point.score + more) for point in answer]
            for answer, more in zip(answers, margins, strict=True)
        ]

    def scroll(self, start: int, limit: int, filter: Filter) -> list[tuple[object, object]]:
        request = edge.ScrollRequest(
            start, limit, engine_filter(filter), with_payload=True, with_vector=False
        )
        with self._using:
            records = self._shard.scroll(request)[0] if self._path.exists() else []
        return [(record.id, record.payload) for record in records]

    def facet(self, key: str, limit: int) -> list[object]:
        with self._using:
            if not self._path.exists() or key not in self._shard.info().payload_schema:
                return []
            return [hit.value for hit in self._shard.facet(edge.FacetRequest(key, limit)).hits if hit.count]

    def count(self, filter: Filter = EVERYTHING) -> int:
        with self._using:
            if not self._path.exists():
                return 0
            only = engine_filter(filter)
            return (
                self._shard.count(edge.CountRequest(True, only)) if only else self._shard.info().points_count
            )

    def rewrite(self, dimension: int, optimize: bool, abandoned: Callable[[], bool]) -> None:
        """Drop what was deleted. To optimize, a small collection gets a graph, and a large one codes."""
        with self._writing:
            if not self._path.exists():
                return
            with self._using:
                require_space(self._path)
                # Only a segment with a deleted point is vacuumed, but the one that takes new points
                # may also hold the bytes of a write that a crash cut short.
                spare = edge.Point(_SPARE_ID, [0.0] * dimension)
                self._shard.update(edge.UpdateOperation.upsert_points([spare]))
                self._shard.update(edge.UpdateOperation.delete_points([_SPARE_ID]))
                self._shard.flush()
                is_large = (
                    layout.has_codes(self._path) or self._shard.info().points_count >= layout.SEGMENT_POINTS
                )
            aim = layout.Aim(dimension, layout.SEGMENT_POINTS if is_large else 0) if optimize else None
            self._rebuild(aim, abandoned)

    def flush(self) -> None:
        with self._using:
            if self._loaded:
                self._loaded.flush()

    @property
    def _shard(self) -> edge.EdgeShard:
        if self._loaded is None:
            self._loaded = edge.EdgeShard.load(str(self._path))
        return self._loaded

    def _remove(self, operation: edge.UpdateOperation) -> None:
        with self._writing, self._using:
            if self._path.exists():
                require_space(self._path)
                self._shard.update(operation)

    def _make_room(self, dimension: int) -> None:
        with self._using:
            if not self._path.exists():
                layout.create_shard(self._path, dimension)
            info = self._shard.info()
            if info.points_count < info.segments_count * layout.SEGMENT_POINTS:
                return
            self._unload()
            layout.add_segment(self._path, dimension)
            layout.index_keys(self._shard, info.payload_schema.keys() - {"first_person"})
            self._shard.flush()
        # With no room for that, the full segments are scanned as they are, and the next one tries again.
        with suppress(UnavailableError):
            self._rebuild(layout.Aim(dimension, layout.SEGMENT_POINTS), lambda: False)

    def _rebuild(self, aim: layout.Aim | None, abandoned: Callable[[], bool]) -> None:
        rebuild.build_twin(self._path, aim, abandoned)
        with self._using:
            self._unload()
            rebuild.adopt_twin(self._path)

    def _unload(self) -> None:
        self._shard.flush()
        self._shard.close()  # This also drops its files from the system's cache.
        self._loaded, self._read_ahead = None, ReadAhead(self._path)
