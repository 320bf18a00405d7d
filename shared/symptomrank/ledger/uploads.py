"""Runs and qrels from elsewhere, by name. They hold ids, and no text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from symptomrank.ledger.database import Database
from symptomrank.text import writer_of

Kind = Literal["run", "qrels"]
Row = tuple[int, str, float]
"""A symptom, a sentence id, and its score or grade."""

_NAMED = "FROM uploads WHERE questionnaire = ? AND kind = ? AND name = ?"


@dataclass(frozen=True, slots=True)
class Upload:
    kind: Kind
    name: str
    symptoms: int
    rows: int
    dropped: int = 0
    """The rows of forgotten writers, which were not kept. It is known only as the file comes in."""


class UploadTable:
    def __init__(self, db: Database, questionnaire: str) -> None:
        self._db = db
        self._questionnaire = questionnaire

    def put(self, kind: Kind, name: str, rows: Iterable[Row]) -> None:
        """In place of any of that name."""
        key = self._questionnaire, kind, name
        with self._db.write() as connection:
            connection.execute(f"DELETE {_NAMED}", key)
            connection.executemany(
                "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((*key, symptom, id, writer_of(id), value) for symptom, id, value in rows),
            )

    def delete(self, kind: Kind, name: str) -> None:
        self.put(kind, name, ())

    def has(self, kind: Kind, name: str) -> bool:
        return bool(self._db.rows(f"SELECT 1 {_NAMED} LIMIT 1", (self._questionnaire, kind, name)))

    def read(self, kind: Kind, name: str, symptom: int | None = None) -> list[Row]:
        """In trec_eval's order: ties break by id, descending."""
        where, values = ("", ()) if symptom is None else ("AND symptom = ?", (symptom,))
        return self._db.rows(
            f"SELECT symptom, id, value {_NAMED} {where} ORDER BY symptom, value DESC, id DESC",
            (self._questionnaire, kind, name, *values),
        )

    def all(self) -> list[Upload]:
        rows = self._db.rows(
            "SELECT kind, name, count(DISTINCT symptom), count(*) FROM uploads"
            " WHERE questionnaire = ? GROUP BY kind, name ORDER BY kind DESC, name",
            (self._questionnaire,),
        )
        return [Upload(*row) for row in rows]
