"""Qdrant, embedded under the data folder or on a server."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symptomrank.store.protocol import Store


def open_store(
    data: Path,
    folder_id: str,
    dimension: int,
    url: str | None = None,
    api_key: str | None = None,
    shards: int = 1,
    replicas: int = 1,
) -> "Store":
    if url:
        from symptomrank.store.server.client import ServerStore
        from symptomrank.store.server.layout import Layout
        from symptomrank.store.server.remote import Remote

        return ServerStore(Remote.at(url, api_key), Layout(folder_id, dimension, shards, replicas))
    from symptomrank.store.embedded.client import EmbeddedStore

    return EmbeddedStore(data / "qdrant", dimension)
