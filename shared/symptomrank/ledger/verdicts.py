"""Verdicts: the rows of `judgments` that have no source, one for each assessor, symptom and sentence."""

from typing import NamedTuple

from symptomrank.ledger.database import Database
from symptomrank.records import Purpose, Sentence

_VERDICTS = "FROM judgments WHERE questionnaire = ? AND source = ''"
_DELETE = f"DELETE {_VERDICTS} AND symptom = ? AND id = ? AND assessor = ?"


class Verdict(NamedTuple):
    assessor: str
    symptom: int
    id: str
    relevant: bool
    purpose: Purpose


class VerdictTable:
    def __init__(self, db: Database, questionnaire: str) -> None:
        self._db = db
        self._questionnaire = questionnaire

    def put(self, verdict: Verdict, sentence: Sentence) -> None:
        """On disk when it returns. It replaces the assessor's earlier verdict, so a retry is safe."""
        with self._db.write() as connection:
            connection.execute(_DELETE, (self._questionnaire, verdict.symptom, verdict.id, verdict.assessor))
            connection.execute(
                "INSERT INTO judgments"
                " (questionnaire, source, assessor, symptom, id, relevant, purpose, writer, text)"
                " VALUES (?, '', ?, ?, ?, ?, ?, ?, ?)",
                (self._questionnaire, *verdict, sentence.writer, sentence.text),
            )

    def delete(self, verdict: Verdict) -> None:
        with self._db.write() as connection:
            connection.execute(_DELETE, (self._questionnaire, verdict.symptom, verdict.id, verdict.assessor))

    def read(self, symptom: int | None = None) -> list[Verdict]:
        """Oldest first."""
        where, values = ("", ()) if symptom is None else ("AND symptom = ?", (symptom,))
        rows = self._db.rows(
            f"SELECT assessor, symptom, id, relevant, purpose {_VERDICTS} {where} ORDER BY number",
            (self._questionnaire, *values),
        )
        return [Verdict(who, item, id, bool(relevant), purpose) for who, item, id, relevant, purpose in rows]

    def judged_texts(self, symptom: int) -> set[str]:
        """Those with anyone's verdict, or a label from a file that was learned."""
        rows = self._db.rows(
            "SELECT text FROM judgments WHERE questionnaire = ? AND symptom = ?",
            (self._questionnaire, symptom),
        )
        return {text for (text,) in rows}

    def assessors(self) -> list[str]:
        rows = self._db.rows(f"SELECT DISTINCT assessor {_VERDICTS} ORDER BY 1", (self._questionnaire,))
        return [name for (name,) in rows]
