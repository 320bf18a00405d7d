"""The training set: the judgments as the last Learn resolved them."""

import sqlite3
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from symptomrank.ledger.database import get_fact, set_fact
from symptomrank.records import Judgment, Sentence, Training
from symptomrank.text import digest_of

# The latest word counts, be it a file's or the assessors' strict majority. A verdict on a sentence that anyone
# judged for evaluation never trains.
_RESOLVED = """
SELECT :name, symptom, id, writer, text, vote, disputed FROM (
    SELECT *, max(latest) FROM (
        SELECT symptom, id, writer, text, avg(relevant) > 0.5 AS vote, max(disputed) AS disputed, max(number) AS latest
        FROM judgments WHERE questionnaire = :name AND purpose != 'count'
        GROUP BY source, symptom, id, text HAVING min(purpose = 'train')
    ) GROUP BY symptom, id, text
)
"""


def summary(connection: sqlite3.Connection, questionnaire: str) -> dict[str, Any]:
    """What provenance says of the training set. Quick."""
    return get_fact(connection, f"training/{questionnaire}") or {"digest": "", "count": 0, "sources": []}


def read_training(
    connection: sqlite3.Connection, questionnaire: str, last: Training | None = None
) -> Training:
    """`last` itself, if nothing has changed since it was read."""
    facts = summary(connection, questionnaire)
    if last and (facts["digest"], tuple(facts["sources"])) == (last.digest, last.sources):
        return last
    judgments = tuple(
        Judgment(symptom, Sentence(id, text, writer), bool(relevant), bool(disputed))
        for symptom, id, text, writer, relevant, disputed in _rows(connection, questionnaire)
    )
    return Training(judgments, facts["digest"], tuple(facts["sources"]))


def sources(connection: sqlite3.Connection, questionnaire: str) -> list[str]:
    """The files that were learned."""
    query = "SELECT DISTINCT source FROM judgments WHERE questionnaire = ? AND source != '' ORDER BY 1"
    return [source for (source,) in connection.execute(query, (questionnaire,))]


def replace_source(
    connection: sqlite3.Connection, questionnaire: str, source: str, judgments: Sequence[Judgment]
) -> int:
    """Returns how many judgments it gave before."""
    key = questionnaire, source
    dropped = connection.execute("DELETE FROM judgments WHERE questionnaire = ? AND source = ?", key).rowcount
    connection.executemany(
        "INSERT INTO judgments (questionnaire, source, symptom, id, writer, text, relevant, disputed, assessor,"
        " purpose) VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', 'train')",
        (
            (*key, symptom, sentence.id, sentence.writer, sentence.text, relevant, disputed)
            for symptom, sentence, relevant, disputed in judgments
        ),
    )
    resolve(connection, questionnaire)
    return dropped


def resolve(connection: sqlite3.Connection, questionnaire: str) -> None:
    """Take in every judgment so far. Inside one transaction, so readers never see half of it."""
    connection.execute("DELETE FROM training WHERE questionnaire = ?", (questionnaire,))
    connection.execute(f"INSERT INTO training {_RESOLVED}", {"name": questionnaire})
    summarise(connection, questionnaire)


def unlearned(connection: sqlite3.Connection, questionnaire: str, symptom: int | None) -> int:
    """How many sentences, of one symptom or of all, the next Learn would add, drop or relabel."""
    where = "" if symptom is None else "WHERE symptom = :symptom"
    then, now = (
        set(
            connection.execute(f"SELECT * FROM ({rows}) {where}", {"name": questionnaire, "symptom": symptom})
        )
        for rows in ("SELECT * FROM training WHERE questionnaire = :name", _RESOLVED)
    )
    return len({row[1:3] for row in then ^ now})


def drop_writer(connection: sqlite3.Connection, writer: str) -> int:
    """Returns how many judgments went."""
    dropped = connection.execute("DELETE FROM judgments WHERE writer = ?", (writer,)).rowcount
    changed = connection.execute("DELETE FROM training WHERE writer = ? RETURNING questionnaire", (writer,))
    for (questionnaire,) in set(changed):
        summarise(connection, questionnaire)
    return dropped


def _rows(connection: sqlite3.Connection, questionnaire: str) -> list[tuple[Any, ...]]:
    return connection.execute(
        "SELECT symptom, id, text, writer, relevant, disputed FROM training WHERE questionnaire = ?"
        " ORDER BY 1, 2, 3",
        (questionnaire,),
    ).fetchall()


def summarise(connection: sqlite3.Connection, questionnaire: str) -> None:
    rows = _rows(connection, questionnaire)
    teaching = connection.execute(
        "SELECT DISTINCT source FROM judgments WHERE questionnaire = ? AND purpose = 'train'",
        (questionnaire,),
    )
    facts = {
        "digest": digest_of(rows) if rows else "",
        "count": len(rows),
        "sources": sorted(PurePath(source).name or "verdicts" for (source,) in teaching),
    }
    set_fact(connection, f"training/{questionnaire}", facts)
