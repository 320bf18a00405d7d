"""The collections on disk. Only the host runs this, and it starts quickly by doing without NumPy."""

import shutil
from array import array
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as edge


class Engine:
    def __init__(self, folder: Path, dimension: int) -> None:
        self._folder = folder
        self._dimension = dimension
        self._shards: dict[str, edge.EdgeShard] = {}

    def upsert(self, name: str, ids: list[int], vectors: bytes, payloads: list[dict[str, Any]]) -> None:
        rows = memoryview(vectors).cast("f", (len(ids), self._dimension)).tolist()
        points = [edge.Point(*point) for point in zip(ids, rows, payloads, strict=True)]
        self._shard(name).update(edge.UpdateOperation.upsert_points(points))

    def delete(self, name: str, ids: list[int]) -> None:
        self._shard(name).update(edge.UpdateOperation.delete_points(ids))

    def flush(self) -> None:
        for shard in self._shards.values():
            shard.flush()

    def retrieve(self, name, ids, vectors):
        records = self._shard(name).retrieve(ids, True, vectors)
        return [(r.id, r.payload, array("f", r.vector).tobytes() if vectors else None) for r in records]

    def search(self, name, queries, exact):
        requests = [
            edge.QueryRequest(
                limit,
                query=edge.Query.Nearest(vector),
                filter=None
                if side is None
                else edge.Filter([edge.FieldCondition("first_person", edge.MatchValue(np.bool_(side)))]),
                params=edge.SearchParams(hnsw_ef=4000, exact=exact),
                with_payload=False,
                with_vector=False,
            )
            for vector, limit, side in queries
        ]
        return [
            [(p.id, p.score) for p in found]
            for found in self._shard(name).query_batch(edge.QueryBatchRequest(requests))
        ]

    def count(self, name: str) -> int:
        return self._shard(name).count(edge.CountRequest(exact=True))

    def clear(self, name: str) -> None:
        self._shard(name).update(edge.UpdateOperation.delete_points_by_filter(edge.Filter()))

    def optimize(self) -> None:
        self._shard("sentences").optimize()

    def vacuum(self) -> None:
        for name in ("sentences", "preprocessed", "fits"):
            self._shard(name).optimize()

    def ping(self) -> None:
        pass

    def close(self) -> None:
        self.flush()
        while self._shards:
            self._shards.popitem()[1].close()

    def _shard(self, name: str) -> edge.EdgeShard:
        if name not in self._shards:
            path = self._folder / name
            if not path.exists():
                self._create(path)
            self._shards[name] = edge.EdgeShard.load(str(path))
        return self._shards[name]

    def _create(self, path: Path) -> None:
        draft = path.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        types = edge.VectorStorageDatatype
        config = edge.EdgeConfig(
            edge.EdgeVectorParams(
                self._dimension,
                edge.Distance.Dot,
                datatype=types.Float32 if path.name == "fits" else types.Float16,
                memory=edge.Memory.Cold,
            ),
            optimizers=edge.EdgeOptimizersConfig(deleted_threshold=1e-9, vacuum_min_vector_number=1),
            wal_enabled=False,
        )
        shard = edge.EdgeShard.create(str(draft), config)
        if path.name == "sentences":
            shard.update(edge.UpdateOperation.create_field_index("first_person", edge.PayloadSchemaType.Bool))
        shard.flush()
        shard.close()
        draft.rename(path)
