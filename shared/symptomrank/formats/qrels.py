"""Judgments, in TREC's form and in eRisk's three."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from symptomrank.errors import InputError
from symptomrank.formats.source import Source, from_bytes, opened
from symptomrank.formats.spreadsheet import format_csv
from symptomrank.formats.topic_rows import topic_rows
from symptomrank.records import Qrel

_NAMES = {"label": ["rel", "relevant", "relevance", "label", "judgment", "judgement"]}
_FORMS = ("symptom 0 id label", "symptom id label")
_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_GRADE = re.compile(r"(-?[0-9]{1,3})(?:[.,]0+)?")


def read_qrels(path: str | Path) -> list[Qrel]:
    with opened(Path(path)) as file:
        return _parse(Source(str(path), file.read))


def parse_qrels(data: bytes, name: str) -> list[Qrel]:
    return _parse(from_bytes(data, name))


def format_qrels(qrels: Iterable[Qrel], form: Literal["trec", "erisk"]) -> str:
    if form == "trec":
        return "".join(f"{qrel.symptom} 0 {qrel.id} {qrel.relevant:d}\n" for qrel in qrels)
    rows = ((qrel.symptom, qrel.id, _label(qrel.relevant)) for qrel in qrels)
    return format_csv(("query", "doc_id", "relevant"), rows, quote_all_text=False)


def _label(grade: int) -> int:
    """True or False, unless it is a higher grade."""
    return grade if grade > 1 else grade == 1


def _parse(source: Source) -> list[Qrel]:
    seen: dict[tuple[int, str], tuple[int, int]] = {}
    for number, symptom, id, row in topic_rows(source, "label", _NAMES, _FORMS):
        label = row["label"].strip().lower()
        grade = _GRADE.fullmatch(label)
        relevant = _label(int(grade[1])) if grade else _WORDS.get(label)
        if relevant is None:
            raise source.error(number, "the label is not a whole number, true, false, yes or no.")
        earlier, line = seen.setdefault((symptom, id), (relevant, number))
        if earlier != relevant:
            cause = f"{id} has another label for symptom {symptom} on line {line}. Keep one of the two."
            raise source.error(number, cause)
    if not seen:
        raise InputError(f"{source.name} holds no judgments.")
    return [Qrel(symptom, id, relevant) for (symptom, id), (relevant, _) in seen.items()]
