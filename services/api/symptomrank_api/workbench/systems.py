"""The methods and uploaded runs that a request may name."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from fastapi import Query

from symptomrank.judging.systems import RUN_PREFIX, is_method
from symptomrank.limits import PAGE_HITS, RANKING_DEPTH
from symptomrank.workspace import Workspace
from symptomrank_api.gate import Gate

PAGE_SIZE = 25

Systems = Annotated[Sequence[str], Query(description="A method, or `run:NAME` for an upload. Repeat it.")]
Page = Annotated[int, Query(ge=1, le=PAGE_HITS // PAGE_SIZE)]
Depth = Annotated[int, Query(ge=1, le=RANKING_DEPTH)]


class Choice(NamedTuple):
    name: str
    description: str
    slow: bool
    is_method: bool = True


def choices(workspace: Workspace, gate: Gate) -> list[Choice]:
    """Those that are ready."""
    methods = [Choice(each.name, each.description, each.slow) for each in gate.methods() if not each.lacks]
    runs = [each for each in workspace.judging.uploads.all() if each.kind == "run"]
    return methods + [Choice(RUN_PREFIX + run.name, "An uploaded run", False, False) for run in runs]


async def rank_ahead(gate: Gate, systems: Iterable[str], symptoms: Sequence[int | str]) -> None:
    """The library would run any method. Going through the gate first refuses some, and caches the rest."""
    methods = list(filter(is_method, dict.fromkeys(systems)))
    for method in methods:
        gate.check(method)
    for method in methods:
        for symptom in symptoms:
            await gate.rank(symptom, method)
