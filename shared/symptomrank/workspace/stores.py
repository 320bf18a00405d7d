"""The folder's store, opened at its first use and checked against the ledger."""

from threading import RLock
from typing import Any

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.stamp import is_ahead, read_stamp
from symptomrank.errors import UnavailableError
from symptomrank.ledger.corpus import count_sentences
from symptomrank.ledger.database import Database
from symptomrank.settings import Settings
from symptomrank.store import open_store
from symptomrank.store.protocol import Store


class LazyStore:
    """It stands for a `Store`. If the data folder is made anew, it lets go of the old folder's."""

    def __init__(self, settings: Settings, db: Database, embedding: Embedding) -> None:
        self._settings, self._db, self._embedding = settings, db, embedding
        self._store: Store | None = None
        self._ledger: object = None
        self._is_checked = False
        self._opening = RLock()

    def __getattr__(self, name: str) -> Any:
        with self._opening:
            store = self.unchecked()
            if not self._is_checked:
                self._check(store)
                self._is_checked = True
            return getattr(store, name)

    def unchecked(self) -> Store:
        """For the indexer, which can put right what the check would refuse."""
        with self._opening:
            if self._store is None or self._ledger != self._db.identity():
                self.close()
                settings, dimension = self._settings, self._embedding.fix().dimension
                key = settings.qdrant_api_key.get_secret_value() if settings.qdrant_api_key else None
                id, self._ledger = self._db.fact("id"), self._db.identity()
                self._store = open_store(
                    settings.data,
                    id,
                    dimension,
                    settings.qdrant_url,
                    key,
                    settings.qdrant_shards,
                    settings.qdrant_replicas,
                )
            return self._store

    def close(self) -> None:
        with self._opening:
            if self._store is not None:
                self._store.close()
            self._store, self._is_checked = None, False

    def _check(self, store: Store) -> None:
        db = self._db
        if is_ahead(read_stamp(store), db):
            raise UnavailableError(
                f"The ledger in {db.folder} is older than its store, as after a restore of that file alone. "
                "Run `symptomrank index PATH`, which puts the store right."
            )
        with db.read() as connection:
            before = count_sentences(connection)
        found = store.count("sentences", before) if before else 0
        with db.read() as connection:
            if found < (expected := min(before, count_sentences(connection))):
                raise UnavailableError(
                    f"{db.folder} lists {expected:,} sentences, but its store has {found:,}. Set "
                    "SYMPTOMRANK_QDRANT_URL as it was when they were indexed, or restore a backup."
                )
