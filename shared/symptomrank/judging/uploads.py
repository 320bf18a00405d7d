"""Runs and qrels from elsewhere, kept by name for pooling and comparison. They hold ids, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from symptomrank.errors import InputError, NotFoundError
from symptomrank.formats.qrels import parse_qrels
from symptomrank.formats.runs import parse_run
from symptomrank.judging.names import checked_name
from symptomrank.records import Qrel
from symptomrank.text import writer_of

if TYPE_CHECKING:
    from symptomrank.folder import Folder

Kind = Literal["run", "qrels"]
Scored = tuple[tuple[str, float], ...]
"""Sentence ids and their scores, best first."""

# Uploaded qrels are evaluation judgments whose source is `upload:NAME`, which no path can be.
_ROWS: dict[Kind, str] = {
    "run": "FROM runs WHERE questionnaire = ? AND name = ?",
    "qrels": "FROM judgments WHERE questionnaire = ? AND source = 'upload:' || ?",
}
_INSERT: dict[Kind, str] = {
    "run": "INSERT INTO runs (questionnaire, name, symptom, id, writer, score) VALUES (?, ?, ?, ?, ?, ?)",
    "qrels": "INSERT INTO judgments (questionnaire, source, symptom, id, writer, relevant, assessor, text,"
    " purpose) VALUES (?, 'upload:' || ?, ?, ?, ?, ?, '', '', 'evaluate')",
}


@dataclass(frozen=True, slots=True)
class Upload:
    kind: Kind
    name: str
    symptoms: int
    rows: int


class Uploads:
    def __init__(self, folder: "Folder") -> None:
        self._db = folder.db
        self._questionnaire = folder.questionnaire

    def add(self, kind: Kind, name: str, data: bytes) -> Upload:
        """Keep the bytes of a run or qrels file, in place of any of that name."""
        key = self._key(name)
        rows = _parse(kind, key[1], data)
        symptoms = {symptom for symptom, _, _ in rows}
        if unknown := symptoms - {symptom.id for symptom in self._questionnaire.symptoms}:
            raise InputError(f"{key[1]}: {self._questionnaire.name} has no symptom {min(unknown)}.")
        with self._db.write() as connection:
            connection.execute(f"DELETE {_ROWS[kind]}", key)
            connection.executemany(
                _INSERT[kind], ((*key, symptom, id, writer_of(id), value) for symptom, id, value in rows)
            )
        return Upload(kind, key[1], len(symptoms), len(rows))

    def remove(self, kind: Kind, name: str) -> None:
        with self._db.write() as connection:
            connection.execute(f"DELETE {_ROWS[kind]}", self._existing(kind, name))

    def all(self) -> list[Upload]:
        rows = self._db.rows(
            "SELECT 'run', name, count(DISTINCT symptom), count(*) FROM runs"
            " WHERE questionnaire = ? GROUP BY name UNION ALL"
            " SELECT 'qrels', substr(source, 8), count(DISTINCT symptom), count(*) FROM judgments"
            " WHERE questionnaire = ? AND source GLOB 'upload:*' GROUP BY source",
            (self._questionnaire.name,) * 2,
        )
        return [Upload(*row) for row in rows]

    def run(self, name: str, symptom: int) -> Scored:
        """In trec_eval's order: ties break by id, descending."""
        query = f"SELECT id, score {_ROWS['run']} AND symptom = ? ORDER BY score DESC, id DESC"
        return tuple(self._db.rows(query, (*self._existing("run", name), symptom)))

    def qrels(self, name: str) -> list[Qrel]:
        rows = self._db.rows(f"SELECT symptom, id, relevant {_ROWS['qrels']}", self._existing("qrels", name))
        return [Qrel(symptom, id, bool(relevant)) for symptom, id, relevant in rows]

    def _key(self, name: str) -> tuple[str, str]:
        return self._questionnaire.name, checked_name(name, "an upload")

    def _existing(self, kind: Kind, name: str) -> tuple[str, str]:
        key = self._key(name)
        if not self._db.rows(f"SELECT 1 {_ROWS[kind]} LIMIT 1", key):
            raise NotFoundError(f"No {kind} file named {key[1]} has been uploaded. Upload it first.")
        return key


def _parse(kind: Kind, name: str, data: bytes) -> Sequence[tuple[int, str, float]]:
    if kind == "qrels":
        return parse_qrels(data, name)
    scores = parse_run(data, name).scores
    return [(symptom, id, score) for symptom in scores for id, score in scores[symptom].items()]
