"""Runs and qrels from elsewhere, kept by name for pooling and comparison. They hold ids, and no text."""

from collections.abc import Sequence

from symptomrank.errors import ConflictError, InputError, NotFoundError
from symptomrank.formats.qrels import parse_qrels
from symptomrank.formats.runs import parse_run
from symptomrank.judging.names import checked_name
from symptomrank.ledger.database import Database
from symptomrank.ledger.uploads import Kind, Upload, UploadTable
from symptomrank.questionnaires import Questionnaire
from symptomrank.records import Qrel

Scored = tuple[tuple[str, float], ...]
"""Sentence ids and their scores, best first."""


class Uploads:
    def __init__(self, db: Database, questionnaire: Questionnaire) -> None:
        self._table = UploadTable(db, questionnaire.name)
        self._questionnaire = questionnaire

    def add(self, kind: Kind, name: str, data: bytes, replace: bool = False) -> Upload:
        """Keep the bytes of a run or qrels file. Another of that name gives way only with `replace`."""
        name = checked_name(name, "an upload")
        rows = _parse(kind, name, data)
        symptoms = {symptom for symptom, _, _ in rows}
        if unknown := symptoms - {symptom.id for symptom in self._questionnaire.symptoms}:
            raise InputError(f"{name}: {self._questionnaire.name} has no symptom {min(unknown)}.")
        if not replace and (held := set(self._table.read(kind, name))) and held != set(rows):
            raise ConflictError(
                f"Another {kind} file named {name} has been uploaded. Give this one another name, or replace that one."
            )
        self._table.put(kind, name, rows)
        kept = self._table.read(kind, name)
        return Upload(kind, name, len({symptom for symptom, _, _ in kept}), len(kept), len(rows) - len(kept))

    def remove(self, kind: Kind, name: str) -> None:
        self._table.delete(kind, self._existing(kind, name))

    def all(self) -> list[Upload]:
        return self._table.all()

    def run(self, name: str, symptom: int) -> Scored:
        return tuple(
            (id, score) for _, id, score in self._table.read("run", self._existing("run", name), symptom)
        )

    def qrels(self, name: str) -> list[Qrel]:
        rows = self._table.read("qrels", self._existing("qrels", name))
        return [Qrel(symptom, id, int(grade)) for symptom, id, grade in rows]

    def _existing(self, kind: Kind, name: str) -> str:
        name = checked_name(name, "an upload")
        if not self._table.has(kind, name):
            raise NotFoundError(f"No {kind} file named {name} has been uploaded. Upload it first.")
        return name


def _parse(kind: Kind, name: str, data: bytes) -> Sequence[tuple[int, str, float]]:
    if kind == "qrels":
        return parse_qrels(data, name)
    scores = parse_run(data, name).scores
    return [(symptom, id, score) for symptom in scores for id, score in scores[symptom].items()]
