"""The folder's store, opened at its first use."""

from collections.abc import Callable
from threading import RLock
from typing import Any, cast

from symptomrank.corpus.embedding import Embedding
from symptomrank.errors import UnavailableError
from symptomrank.ledger.corpus import count_sentences
from symptomrank.ledger.database import Database, get_fact
from symptomrank.settings import Settings
from symptomrank.store import open_store
from symptomrank.store.protocol import Store


def lazy_store(settings: Settings, db: Database, embedding: Embedding) -> Store:
    def connect() -> Store:
        dimension, key = embedding.fix().dimension, settings.qdrant_api_key
        with db.read() as connection:
            id, before = get_fact(connection, "id"), count_sentences(connection)
        store = open_store(
            settings.data,
            id,
            dimension,
            settings.qdrant_url,
            key.get_secret_value() if key else None,
            settings.qdrant_shards,
        )
        try:
            found = store.count("sentences") if before else 0
            with db.read() as connection:
                if found < (expected := min(before, count_sentences(connection))):
                    raise UnavailableError(
                        f"{db.folder} lists {expected:,} sentences, but its store has {found:,}. Set "
                        "SYMPTOMRANK_QDRANT_URL as it was when they were indexed, or restore a backup."
                    )
        except BaseException:
            store.close()
            raise
        return store

    return cast(Store, _LazyStore(connect))


class _LazyStore:
    def __init__(self, connect: Callable[[], Store]) -> None:
        self._connect = connect
        self._store: Store | None = None
        self._opening = RLock()

    def __getattr__(self, name: str) -> Any:
        with self._opening:
            if self._store is None:
                self._store = self._connect()
            return getattr(self._store, name)

    def close(self) -> None:
        with self._opening:
            if self._store is not None:
                self._store.close()
                self._store = None
