"""A system is whatever ranks: a method by its name, or an uploaded run as `run:NAME`."""

from collections.abc import Iterable, Set
from typing import Literal, Protocol

from symptomrank.filters import Where
from symptomrank.formats.runs import Run
from symptomrank.judging.uploads import Uploads
from symptomrank.limits import RANKING_DEPTH
from symptomrank.records import Ranking

RUN_PREFIX = "run:"


class Ranker(Protocol):
    def rank(
        self,
        symptom: int,
        method: str,
        /,
        *,
        limit: int | Literal["all"] = ...,
        where: Where = None,
    ) -> Ranking: ...


def is_method(system: str) -> bool:
    return not system.startswith(RUN_PREFIX)


class Systems:
    def __init__(self, ranker: Ranker, uploads: Uploads) -> None:
        self._ranker, self._uploads = ranker, uploads

    def run(self, system: str, symptoms: Iterable[int], depth: int = RANKING_DEPTH) -> Run:
        """An uploaded run comes whole."""
        if is_method(system):
            return Run.of(system, [self._ranker.rank(each, system, limit=depth) for each in symptoms])
        name = system.removeprefix(RUN_PREFIX)
        return Run(system, {each: dict(self._uploads.run(name, each)) for each in symptoms})

    def ids(self, system: str, symptom: int, depth: int = RANKING_DEPTH) -> list[str]:
        """Best first."""
        return list(self.run(system, [symptom], depth).scores[symptom])

    def top(self, system: str, symptom: int, depth: int, without: Set[str]) -> list[str]:
        """It goes further down for each id that it passes over."""
        ids = self.ids(system, symptom)
        if len(ids) == RANKING_DEPTH and len(set(ids) - without) < depth:
            ids = self.ids(system, symptom, depth + len(without))
        return [id for id in ids if id not in without][:depth]
