"""Our collections on a server. Each records the data folder whose ledger describes it."""

from qdrant_client import QdrantClient, models

from symptomrank.errors import InputError
from symptomrank.store import graph
from symptomrank.store.protocol import Collection
from symptomrank.store.server.remote import Remote

NAMES: dict[Collection, str] = {
    "sentences": "symptomrank_sentences",
    "preprocessed": "symptomrank_preprocessed",
    "fits": "symptomrank_centroids",
}
_INDEXES: dict[str, models.PayloadSchemaParams] = {
    "first_person": models.BoolIndexParams(type=models.BoolIndexType.BOOL, enable_hnsw=False),
    "writer": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, enable_hnsw=False),
}


def claim(remote: Remote, collection: Collection, folder_id: str, dimension: int, shards: int) -> int:
    """Makes what is missing, and refuses what is another folder's. Returns the number of shards."""
    name, is_fits = NAMES[collection], collection == "fits"

    def describe(client: QdrantClient) -> models.CollectionInfo:
        if not client.collection_exists(name):
            client.create_collection(
                name,
                vectors_config=models.VectorParams(
                    size=dimension,
                    distance=models.Distance.DOT,
                    datatype=models.Datatype.FLOAT32 if is_fits else models.Datatype.FLOAT16,
                    on_disk=True,
                ),
                shard_number=1 if is_fits else shards,
                hnsw_config=models.HnswConfigDiff(
                    m=graph.LINKS, ef_construct=graph.BUILD_BREADTH, full_scan_threshold=graph.FULL_SCAN_KB
                ),
                metadata={"folder": folder_id},
            )
        return client.get_collection(name)

    info = remote.read(describe)
    if (info.config.metadata or {}).get("folder") != folder_id:
        raise InputError(
            f"{remote.name} holds the collection {name} of another data folder. Use that folder or "
            "another server (1.16 or newer), or delete the symptomrank_* collections there."
        )
    if collection == "sentences":
        for field in sorted(_INDEXES.keys() - info.payload_schema.keys()):
            _index(remote, name, field)
    return info.config.params.shard_number or 1


def _index(remote: Remote, name: str, field: str) -> None:
    remote.write(lambda client: client.create_payload_index(name, field, _INDEXES[field]))
