"""Takes deleted points off a server's disk, by copying the others into a new collection.

Nothing less does: a vacuum leaves them in the write-ahead log and in small segments. From the first
rewrite on, a collection's name is an alias of one of its two twins.
"""

from collections.abc import Iterator
from operator import methodcaller

import numpy as np
from qdrant_client import QdrantClient, models

from symptomrank.errors import UnavailableError
from symptomrank.store.batches import point_batches
from symptomrank.store.server.remote import Remote

_PAGE = 1000


def twins(name: str) -> tuple[str, str]:
    return f"{name}_a", f"{name}_b"


def point_alias(client: QdrantClient, name: str, twin: str) -> None:
    alias = models.CreateAlias(collection_name=twin, alias_name=name)
    client.update_collection_aliases([models.CreateAliasOperation(create_alias=alias)])


def rewrite(remote: Remote, name: str, dimension: int) -> None:
    """Readers go on meanwhile. After a crash at any moment, the name still leads to every point."""
    aliases = remote.write(methodcaller("get_aliases")).aliases
    old = next((alias.collection_name for alias in aliases if alias.alias_name == name), name)
    new = next(twin for twin in twins(name) if twin != old)
    info = remote.write(methodcaller("get_collection", old))
    _require_every_replica(remote, old, info)
    remote.write(lambda client: _create_like(client, new, info))
    for batch in _batches(remote, old, dimension):
        remote.write(methodcaller("upsert", new, batch))
    links = models.HnswConfigDiff(m=info.config.hnsw_config.m)
    remote.write(methodcaller("update_collection", new, hnsw_config=links))
    _require_every_replica(remote, new, info)
    if old == name:  # An alias can't have a collection's name. `layout.claim` mends a crash in between.
        remote.write(methodcaller("delete_collection", old))
    remote.write(lambda client: point_alias(client, name, new))
    if old != name:
        remote.write(methodcaller("delete_collection", old))


def _create_like(client: QdrantClient, name: str, info: models.CollectionInfo) -> None:
    """With whatever its owner has tuned, and with no graph until it is filled."""
    config, params = info.config.model_dump(), info.config.params
    client.delete_collection(name)
    client.create_collection(
        name,
        vectors_config=params.vectors,
        shard_number=params.shard_number,
        replication_factor=params.replication_factor,
        write_consistency_factor=params.write_consistency_factor,
        on_disk_payload=params.on_disk_payload,
        hnsw_config=models.HnswConfigDiff(**config["hnsw_config"] | {"m": 0}),
        optimizers_config=models.OptimizersConfigDiff(**config["optimizer_config"]),
        wal_config=models.WalConfigDiff(**config["wal_config"] or {}),
        quantization_config=info.config.quantization_config,
        metadata=info.config.metadata,
    )
    for field, index in info.payload_schema.items():
        client.create_payload_index(name, field, index.params or index.data_type)


def _batches(remote: Remote, name: str, dimension: int) -> Iterator[models.Batch]:
    start: models.ExtendedPointId | None = 0
    while start is not None:
        page, start = remote.write(methodcaller("scroll", name, limit=_PAGE, offset=start, with_vectors=True))
        ids, matrix = [int(each.id) for each in page], np.array([each.vector for each in page], np.float32)
        for part, vectors, payloads in point_batches(ids, matrix, [each.payload for each in page], dimension):
            yield models.Batch(ids=[*part], vectors=vectors.tolist(), payloads=[*payloads])


def _require_every_replica(remote: Remote, name: str, info: models.CollectionInfo) -> None:
    """A node that is down would keep its copy. With one replica, the copying itself needs every node."""
    if (info.config.params.replication_factor or 1) == 1:
        return
    cluster = remote.write(methodcaller("collection_cluster_info", name))
    states = {replica.state for replica in (*cluster.local_shards, *cluster.remote_shards)}
    if states != {models.ReplicaState.ACTIVE}:
        raise UnavailableError(
            f"A node of {remote.name} is down or catching up, so deleted sentences are still on its disk. "
            "They are served nowhere. Run this again when every node is up."
        )
