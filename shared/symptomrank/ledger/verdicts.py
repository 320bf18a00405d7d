"""Verdicts: the rows of `judgments` that have no source.

An assessor has one for each symptom and sentence, and one more for a count, which stands apart.
"""

import sqlite3
from typing import Literal, NamedTuple

from symptomrank.ledger.database import Database
from symptomrank.records import Purpose, Sentence

Stance = Literal["present", "denied"]
Purposes = dict[tuple[str, str], Purpose]
"""By a sentence's id and its text, since ids of different years can collide."""

_VERDICTS = "FROM judgments WHERE questionnaire = ? AND source = ''"
_DELETE = f"DELETE {_VERDICTS} AND assessor = ? AND symptom = ? AND id = ? AND (purpose = 'count') = ?"


class Verdict(NamedTuple):
    assessor: str
    symptom: int
    id: str
    relevant: bool
    purpose: Purpose
    stance: Stance | None = None
    """What a relevant sentence says of the symptom, if the assessor said."""


class VerdictTable:
    def __init__(self, db: Database, questionnaire: str) -> None:
        self._db = db
        self._questionnaire = questionnaire

    def put(self, verdict: Verdict, sentence: Sentence) -> bool:
        """On disk when it returns. It replaces the assessor's earlier verdict, so a retry is safe.

        False, and nothing is saved, if the sentence has the other purpose.
        """
        with self._db.write() as connection:
            if verdict.purpose != "count":
                held = read_purposes(connection, self._questionnaire, verdict.symptom)
                if held.get((sentence.id, sentence.text), verdict.purpose) != verdict.purpose:
                    return False
            self._delete(connection, verdict)
            connection.execute(
                "INSERT INTO judgments"
                " (questionnaire, source, assessor, symptom, id, relevant, purpose, stance, writer, text)"
                " VALUES (?, '', ?, ?, ?, ?, ?, ?, ?, ?)",
                (self._questionnaire, *verdict, sentence.writer, sentence.text),
            )
        return True

    def delete(self, verdict: Verdict) -> None:
        with self._db.write() as connection:
            self._delete(connection, verdict)

    def read(self, symptom: int | None = None) -> list[Verdict]:
        """Oldest first."""
        where, values = ("", ()) if symptom is None else ("AND symptom = ?", (symptom,))
        rows = self._db.rows(
            f"SELECT assessor, symptom, id, relevant, purpose, stance {_VERDICTS} {where} ORDER BY number",
            (self._questionnaire, *values),
        )
        return [Verdict(who, item, id, bool(relevant), *rest) for who, item, id, relevant, *rest in rows]

    def purposes(self, symptom: int) -> Purposes:
        with self._db.read() as connection:
            return read_purposes(connection, self._questionnaire, symptom)

    def judged_texts(self, symptom: int) -> set[str]:
        """Those with anyone's verdict for training or evaluation, or a label from a file that was learned."""
        rows = self._db.rows(
            "SELECT text FROM judgments WHERE questionnaire = ? AND symptom = ? AND purpose != 'count'",
            (self._questionnaire, symptom),
        )
        return {text for (text,) in rows}

    def assessors(self) -> list[str]:
        rows = self._db.rows(f"SELECT DISTINCT assessor {_VERDICTS} ORDER BY 1", (self._questionnaire,))
        return [name for (name,) in rows]

    def _delete(self, connection: sqlite3.Connection, verdict: Verdict) -> None:
        connection.execute(_DELETE, (self._questionnaire, *verdict[:3], verdict.purpose == "count"))


def read_purposes(connection: sqlite3.Connection, questionnaire: str, symptom: int) -> Purposes:
    """A sentence has one purpose for a symptom. Format 1 allowed both, which counts as evaluation.

    A training verdict that was taken back holds its sentence until the model has unlearned it.
    """
    rows = connection.execute(
        "SELECT id, text, purpose FROM judgments WHERE questionnaire = :name AND symptom = :symptom"
        " AND purpose != 'count' UNION"
        " SELECT id, text, 'train' FROM training WHERE questionnaire = :name AND symptom = :symptom"
        " ORDER BY purpose DESC",
        {"name": questionnaire, "symptom": symptom},
    )
    return {(id, text): purpose for id, text, purpose in rows}
