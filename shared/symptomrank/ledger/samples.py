"""The samples that were drawn for counts: one for each symptom and filter."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from symptomrank.filters import Filter
from symptomrank.ledger.database import Database


@dataclass(frozen=True, slots=True)
class Sample:
    number: int
    symptom: int
    filter: Filter
    provenance: Mapping[str, Any]
    """Of the ranking that it was drawn from."""
    method: str
    seed: int
    drawn: str
    """The day, in UTC."""
    sizes: list[int]
    """Of the strata, from the top."""
    kept: list[int]
    """How many of each were drawn."""

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"filter": self.filter.document()}


class SampleTable:
    def __init__(self, db: Database, questionnaire: str) -> None:
        self._db = db
        self._questionnaire = questionnaire

    def next_number(self) -> int:
        """Never one that was used before."""
        return 1 + sum(
            last for (last,) in self._db.rows("SELECT seq FROM sqlite_sequence WHERE name = 'samples'")
        )

    def put(
        self,
        symptom: int,
        filter: Filter,
        provenance: Mapping[str, Any],
        design: Mapping[str, Any],
        rows: Iterable[tuple[int, str, str]],
    ) -> None:
        """Each row is a stratum, an id and a writer. If another process was first, its sample stands."""
        documents = (json.dumps(each, default=str) for each in (filter.document(), design, dict(provenance)))
        with self._db.write() as connection:
            added = connection.execute(
                "INSERT OR IGNORE INTO samples VALUES (NULL, ?, ?, ?, ?, ?) RETURNING number",
                (self._questionnaire, symptom, *documents),
            )
            for (number,) in added.fetchall():
                connection.executemany(
                    "INSERT INTO sampled VALUES (?, ?, ?, ?, ?)",
                    ((number, turn, *row) for turn, row in enumerate(rows)),
                )

    def delete(self, sample: Sample) -> None:
        with self._db.write() as connection:
            connection.execute("DELETE FROM samples WHERE number = ?", (sample.number,))

    def all(self) -> list[Sample]:
        rows = self._db.rows(
            "SELECT number, symptom, filter, provenance, design FROM samples WHERE questionnaire = ?"
            " ORDER BY symptom, number",
            (self._questionnaire,),
        )
        return [
            Sample(number, symptom, Filter.of(**json.loads(filter)), json.loads(origin), **json.loads(design))
            for number, symptom, filter, origin, design in rows
        ]

    def rows(self, sample: Sample, limit: int = -1) -> list[tuple[str, int]]:
        """Ids and their strata, in the order of judging."""
        return self._db.rows(
            "SELECT id, stratum FROM sampled WHERE sample = ? ORDER BY turn LIMIT ?",
            (sample.number, limit),
        )

    def size(self, sample: Sample) -> int:
        return int(self._db.rows("SELECT count(*) FROM sampled WHERE sample = ?", (sample.number,))[0][0])
