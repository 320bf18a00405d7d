"""Our collections on a server. Each records the data folder whose ledger describes it."""

from operator import methodcaller
from typing import NamedTuple

from qdrant_client import QdrantClient, models

from symptomrank.errors import InputError, UnavailableError
from symptomrank.store import conditions, graph
from symptomrank.store.protocol import Collection
from symptomrank.store.server.remote import Remote
from symptomrank.store.server.rewrite import point_alias, twins

NAMES: dict[Collection, str] = {
    "sentences": "symptomrank_sentences",
    "preprocessed": "symptomrank_preprocessed",
    "fits": "symptomrank_centroids",
}
_KEYWORDS = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, enable_hnsw=False)
_INDEXES: dict[str, models.PayloadSchemaParams] = {
    "first_person": models.BoolIndexParams(type=models.BoolIndexType.BOOL, enable_hnsw=False),
    conditions.FIELDS: _KEYWORDS,
    conditions.NAMES: _KEYWORDS,
    conditions.DAY: models.IntegerIndexParams(
        type=models.IntegerIndexType.INTEGER, lookup=False, range=True, enable_hnsw=False
    ),
}
# Format 1 made this index, and nothing reads it.
_DROPPED_INDEXES = {"writer"}


class Layout(NamedTuple):
    folder_id: str
    dimension: int
    shards: int = 1
    replicas: int = 1


def claim(remote: Remote, collection: Collection, layout: Layout) -> int:
    """Makes what is missing, and refuses what is another folder's. Returns the number of shards."""
    name = NAMES[collection]
    if not remote.read(methodcaller("collection_exists", name)):
        if layout.replicas > 1:
            _require_nodes(remote, layout.replicas)
        remote.write(lambda client: _make(client, collection, layout))
    info = remote.read(methodcaller("get_collection", name))
    if (info.config.metadata or {}).get("folder") != layout.folder_id:
        raise InputError(
            f"{remote.name} holds the collection {name} of another data folder. Use that folder or "
            "another server (1.16 or newer), or delete the symptomrank_* collections there."
        )
    if collection == "sentences":
        if "first_person" not in info.payload_schema:
            index_key(remote, name, "first_person")
        for field in _DROPPED_INDEXES & info.payload_schema.keys():
            remote.write(methodcaller("delete_payload_index", name, field))
    return info.config.params.shard_number or 1


def index_key(remote: Remote, name: str, key: str) -> None:
    remote.write(methodcaller("create_payload_index", name, key, _INDEXES[key]))


def _make(client: QdrantClient, collection: Collection, layout: Layout) -> None:
    name, is_fits = NAMES[collection], collection == "fits"
    if client.collection_exists(name):  # made by another process, or by a try whose answer was lost
        return
    if client.collection_exists(twin := twins(name)[0]):  # a first rewrite that lacks only its last step
        point_alias(client, name, twin)
        return
    client.create_collection(
        name,
        vectors_config=models.VectorParams(
            size=layout.dimension,
            distance=models.Distance.DOT,
            datatype=models.Datatype.FLOAT32 if is_fits else models.Datatype.FLOAT16,
            on_disk=True,
        ),
        shard_number=1 if is_fits else layout.shards,
        replication_factor=layout.replicas,
        hnsw_config=models.HnswConfigDiff(
            m=graph.LINKS, ef_construct=graph.BUILD_BREADTH, full_scan_threshold=graph.FULL_SCAN_KB
        ),
        metadata={"folder": layout.folder_id},
    )


def _require_nodes(remote: Remote, replicas: int) -> None:
    """With too few, Qdrant would make fewer replicas, and say nothing."""
    nodes = len(getattr(remote.read(methodcaller("cluster_status")), "peers", [None]))
    if nodes < replicas:
        raise UnavailableError(
            f"SYMPTOMRANK_QDRANT_REPLICAS is {replicas}, which needs as many nodes, and {remote.name} "
            f"has {nodes}. Start the others, or lower it."
        )
