"""How a collection lies on disk: one shard, of segments that are searched in parallel."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import qdrant_edge as edge

from symptomrank.store import graph
from symptomrank.store.conditions import DAY

SEGMENT_POINTS = 500_000


def create_shard(path: Path, dimension: int) -> None:
    _empty_shard(path, dimension).rename(path)


def add_segment(path: Path, dimension: int) -> None:
    """The engine never starts a segment by itself, and scans each on one core. The shard must be closed."""
    draft = _empty_shard(path, dimension)
    (segment,) = (draft / "segments").iterdir()
    segment.rename(path / "segments" / segment.name)
    shutil.rmtree(draft)


def index_keys(shard: edge.EdgeShard, keys: Iterable[str]) -> None:
    """Those that filters look at. A filtered search is exact, so the graph needs no links for them.

    They stay on disk: in memory, each million sentences would take half a second to open, and 170 MB.
    """
    words = edge.KeywordIndexParams(enable_hnsw=False, memory=edge.Memory.Cold)
    days = edge.IntegerIndexParams(lookup=False, range=True, enable_hnsw=False, memory=edge.Memory.Cold)
    for key in keys:
        shard.update(edge.UpdateOperation.create_field_index(key, days if key == DAY else words))


class Aim(NamedTuple):
    """What a rebuild is to make of the segments. A shard remembers it, so that a later vacuum keeps it."""

    dimension: int
    full: int
    """The points in a full segment, which is closed to writes and gets 4-bit codes. With 0, each gets a graph."""

    def config(self) -> edge.EdgeConfig:
        codes = edge.TurboQuantQuantizationConfig(bits=edge.TurboQuantBitSize.Bits4, memory=edge.Memory.Cold)
        return edge.EdgeConfig(
            _vectors(self.dimension, edge.VectorStorageDatatype.Float16),
            hnsw_config=edge.HnswIndexConfig(
                0 if self.full else graph.LINKS, graph.BUILD_BREADTH, graph.FULL_SCAN_KB
            ),
            quantization_config=codes if self.full else None,
            optimizers=_optimizers(
                self.dimension,
                indexed_from=max(1, _kilobytes(self.full // 2, self.dimension)),
                full=self.full,
            ),
            # Each read and write looks for its id in every segment, which takes four times as long on disk.
            id_tracker_memory=edge.Memory.Pinned,
        )


def has_codes(path: Path) -> bool:
    return any(path.glob("segments/*/vector_storage/quantized.config.json"))


def _empty_shard(path: Path, dimension: int) -> Path:
    draft = path.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    types = edge.VectorStorageDatatype
    config = edge.EdgeConfig(
        _vectors(dimension, types.Float32 if path.name == "fits" else types.Float16),
        optimizers=_optimizers(dimension, indexed_from=0),
        # The ledger redoes what was not flushed, and a log would keep deleted text.
        wal_enabled=False,
    )
    shard = edge.EdgeShard.create(str(draft), config)
    if path.name == "sentences":
        # No query filters by writer, and an index on it would double the memory that a point takes.
        index = edge.BoolIndexParams(enable_hnsw=False)
        shard.update(edge.UpdateOperation.create_field_index("first_person", index))
    shard.flush()
    shard.close()
    return draft


def _vectors(dimension: int, datatype: edge.VectorStorageDatatype) -> edge.EdgeVectorParams:
    return edge.EdgeVectorParams(dimension, edge.Distance.Dot, datatype=datatype, memory=edge.Memory.Cold)


def _optimizers(dimension: int, indexed_from: int, full: int = 0) -> edge.EdgeOptimizersConfig:
    return edge.EdgeOptimizersConfig(
        deleted_threshold=1e-9,
        vacuum_min_vector_number=1,
        default_segment_number=2,
        max_segment_size=_kilobytes(full or SEGMENT_POINTS, dimension),
        indexing_threshold=indexed_from,
    )


def _kilobytes(points: int, dimension: int) -> int:
    return points * dimension * 2 // 1024
