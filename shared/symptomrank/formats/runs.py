"""TREC run files, ours and other teams'."""

import math
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from symptomrank.errors import InputError
from symptomrank.formats.source import Source, from_bytes, opened
from symptomrank.formats.topic_rows import topic_rows
from symptomrank.records import Ranking

_NAMES = {"score": ["score"], "name": ["run", "run_name", "run_id", "tag", "system", "method"]}
_FORMS = ("symptom Q0 id rank score name",)


class Run(NamedTuple):
    name: str
    scores: dict[int, dict[str, float]]
    """By symptom, then by sentence id. As in trec_eval, a file's rank column counts for nothing."""

    @classmethod
    def of(cls, name: str, rankings: Iterable[Ranking]) -> "Run":
        return cls(name, {r.symptom.id: {hit.sentence.id: hit.score for hit in r.hits} for r in rankings})


def read_run(path: str | Path) -> Run:
    with opened(Path(path)) as file:
        return _parse(Source(str(path), file.read))


def parse_run(data: bytes, name: str) -> Run:
    return _parse(from_bytes(data, name))


def _parse(source: Source) -> Run:
    scores: dict[int, dict[str, float]] = {}
    name = ""
    for number, symptom, id, row in topic_rows(source, "score", _NAMES, _FORMS):
        try:
            score = float(row["score"])
        except ValueError:
            score = math.nan
        if not math.isfinite(score):
            raise source.error(number, "the score is not a finite number with a dot for its decimals.")
        ranked = scores.setdefault(symptom, {})
        if id in ranked:
            raise source.error(number, f"{id} is ranked twice for symptom {symptom}. Keep one of the two.")
        ranked[id] = score
        name = name or row.get("name", "").strip()
    if not scores:
        raise InputError(f"{source.name} ranks no sentences.")
    return Run(name or PurePath(source.name).stem, scores)
