"""A system is whatever ranks: a method by its name, or an uploaded run as `run:NAME`."""

from typing import Protocol

from symptomrank.judging.uploads import Scored, Uploads
from symptomrank.records import Ranking

RUN_PREFIX = "run:"


class Ranker(Protocol):
    def rank(self, symptom: int, method: str, exact: bool, /) -> Ranking: ...


def is_method(system: str) -> bool:
    return not system.startswith(RUN_PREFIX)


def scored(system: str, symptom: int, ranker: Ranker, uploads: Uploads) -> Scored:
    if is_method(system):
        return tuple((hit.sentence.id, hit.score) for hit in ranker.rank(symptom, system, False).hits)
    return uploads.run(system.removeprefix(RUN_PREFIX), symptom)
