"""TREC run files, ours and other teams'."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from symptomrank.formats.source import Source, from_bytes, opened
from symptomrank.records import Ranking


class Run(NamedTuple):
    name: str
    scores: dict[int, dict[str, float]]
    """By symptom, then by sentence id. As in trec_eval, a file's rank column counts for nothing."""

    @classmethod
    def of(cls, name: str, rankings: Iterable[Ranking]) -> "Run":
        return cls(name, {r.symptom.id: {hit.sentence.id: hit.score for hit in r.hits} for r in rankings})


def read_run(path: Path) -> Run:
    with opened(path) as file:
        return _parse(Source(str(path), file.read))


def parse_run(data: bytes, name: str) -> Run:
    return _parse(from_bytes(data, name))


def _parse(source: Source) -> Run:
    scores: dict[int, dict[str, float]] = {}
    name = ""
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            symptom, _, id, _, score, name = line.split()
            ranked, value = scores.setdefault(int(symptom), {}), float(score)
        except ValueError:
            raise source.error(number, "expected: symptom Q0 sentence-id rank score run-name.") from None
        if not math.isfinite(value):
            raise source.error(number, "the score is not a finite number.")
        if id in ranked:
            raise source.error(number, f"{id} is ranked twice for symptom {symptom}.")
        ranked[id] = value
    return Run(name, scores)
