"""Systems side by side: their scores, by the code behind `evaluate`, and the hits on which they differ."""

from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from symptomrank.formats.runs import Run
from symptomrank.judging.systems import is_method
from symptomrank.judging.uploads import Scored
from symptomrank.records import Qrel, Sentence

if TYPE_CHECKING:
    from symptomrank.evaluation import Report

Lists = tuple[tuple[int, Scored], ...]
"""One system's list for each symptom."""


@dataclass(frozen=True, slots=True)
class Disagreement:
    """A sentence that is in the top of one system, and not of the other."""

    system: str
    rank: int
    other_rank: int | None
    id: str
    sentence: Sentence | None
    """None if an uploaded run names an id that is not indexed."""
    relevant: int | None


@lru_cache(maxsize=4)  # A table and its plots ask in turn. The key is the content, so it can't go stale.
def report(
    qrels: tuple[Qrel, ...], systems: tuple[tuple[str, Lists], ...], trained_on: frozenset[tuple[int, str]]
) -> "Report":
    from symptomrank.evaluation import evaluate

    runs = [
        Run(name, {symptom: dict(scored) for symptom, scored in lists if scored}) for name, lists in systems
    ]
    return evaluate(qrels, runs, {run.name: trained_on for run in runs if is_method(run.name)})


def without(scored: Scored, symptom: int, pairs: Container[tuple[int, str]]) -> Scored:
    return tuple(hit for hit in scored if (symptom, hit[0]) not in pairs)


def only_in_top(one: Scored, other: Scored, depth: int) -> list[tuple[int, int | None, str]]:
    """The rank, the other's rank and the id of each hit that only `one` has within the depth."""
    ranks = {id: rank for rank, (id, _) in enumerate(other, 1)}
    top = enumerate(one[:depth], 1)
    return [(rank, ranks.get(id), id) for rank, (id, _) in top if ranks.get(id, depth + 1) > depth]
