"""A system is whatever ranks: a method by its name, or an uploaded run as `run:NAME`."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import Protocol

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
        limit: int = ...,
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

    def top(
        self, system: str, symptom: int, depth: int, barred: Callable[[Sequence[str]], Set[str]]
    ) -> list[str]:
        """It goes further down for each id that `barred` picks out."""
        reach = depth
        while True:
            ids = self.ids(system, symptom, max(reach, RANKING_DEPTH))[:reach]
            passed = barred(ids)
            if len(ids) - len(passed) >= depth or len(ids) < reach:
                return [id for id in ids if id not in passed][:depth]
            # The usual depth is tried before any other, since that ranking is kept.
            reach = min(4 * reach, RANKING_DEPTH) if reach < RANKING_DEPTH else 4 * reach
