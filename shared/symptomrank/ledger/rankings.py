"""The latest ranking under each name, as points and scores."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from symptomrank.errors import UnavailableError
from symptomrank.ledger.database import Database


class KeptRankings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def names(self) -> set[str]:
        return {name for (name,) in self._db.rows("SELECT name FROM rankings")}

    def load(self, name: str, key: str) -> tuple[bytes, dict[str, Any]] | None:
        rows = self._db.rows("SELECT hits, notes FROM rankings WHERE name = ? AND key = ?", (name, key))
        return (rows[0][0], json.loads(rows[0][1])) if rows else None

    def save(self, name: str, key: str, hits: bytes, notes: Mapping[str, Any]) -> None:
        # A full disk is no reason to withhold a ranking.
        with suppress(UnavailableError), self._db.write() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO rankings VALUES (?, ?, ?, ?)", (name, key, hits, json.dumps(notes))
            )
