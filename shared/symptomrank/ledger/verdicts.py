"""Verdicts: the rows of `judgments` that have no source.

An assessor has one for each symptom and sentence, and one more for a count, which stands apart.
"""

import sqlite3
from typing import Literal, NamedTuple

from symptomrank.ledger.database import Database
from symptomrank.records import Purpose, Sentence
from symptomrank.text import plain

Stance = Literal["present", "denied"]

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


class Purposes:
    """What each sentence is for, for one symptom. A copy of its text under another id has the same purpose."""

    def __init__(self, own: dict[tuple[str, str], Purpose]) -> None:
        """By a sentence's id and its text, since ids of different years can collide."""
        self._own = own
        self._texts: dict[str, Purpose] = {}
        for (_, text), purpose in own.items():
            # Format 1 let two copies have different purposes. The model has seen that text.
            if self._texts.get(key := plain(text)) != "train":
                self._texts[key] = purpose

    def __contains__(self, purpose: Purpose) -> bool:
        return purpose in self._own.values()

    def of(self, sentence: Sentence) -> Purpose | None:
        return self._own.get((sentence.id, sentence.text)) or self._texts.get(plain(sentence.text))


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
                if held.of(sentence) not in (None, verdict.purpose):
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
    return Purposes({(id, text): purpose for id, text, purpose in rows})
