"""The latest ranking under each name, kept in the ledger as points and scores."""

import json
from contextlib import suppress

from symptomrank.errors import UnavailableError
from symptomrank.folder import Folder, sentence_of
from symptomrank.records import Hit
from symptomrank.text import digest


class RankingCache:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def names(self) -> set[str]:
        return {name for (name,) in self._folder.db.rows("SELECT name FROM rankings")}

    def load(self, name: str, key: str) -> tuple[Hit, ...] | None:
        rows = self._folder.db.rows("SELECT hits FROM rankings WHERE name = ? AND key = ?", (name, key))
        if not rows:
            return None
        kept = json.loads(rows[0][0])
        points = self._folder.points([point for point, _, _ in kept])
        if len(points) < len(kept):
            return None
        return tuple(
            Hit(rank, score, sentence_of(point.payload), first_stage_rank)
            for rank, (point, (_, score, first_stage_rank)) in enumerate(zip(points, kept, strict=True), 1)
        )

    def save(self, name: str, key: str, hits: tuple[Hit, ...]) -> None:
        kept = json.dumps([(digest(hit.sentence.id), hit.score, hit.first_stage_rank) for hit in hits])
        # A full disk is no reason to withhold a ranking.
        with suppress(UnavailableError), self._folder.db.write() as connection:
            connection.execute("INSERT OR REPLACE INTO rankings VALUES (?, ?, ?)", (name, key, kept))
