"""The way from a request to a ranking: which methods callers may use, and how many run at once."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException

from symptomrank.errors import InputError
from symptomrank.filters import EVERYTHING, Filter
from symptomrank.limits import PAGE_HITS, RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD, METHODS, MethodInfo
from symptomrank.methods import method as find_method
from symptomrank.pipeline.request import kept_depth
from symptomrank.records import Ranking
from symptomrank.workspace import Workspace

SLOW_AT_ONCE = 2
SLOW_WAITING = 32
_QUICK_AT_ONCE = 4
_TURNED_OFF = (
    "It sends text to another service, so this server offers it only if SYMPTOMRANK_HOSTED_METHODS names it."
)

T = TypeVar("T")


class _Asked(NamedTuple):
    symptom: int
    method: str
    exact: bool
    limit: int
    where: Filter

    def put_to(self, verb: Callable[..., T]) -> T:
        return verb(**self._asdict())


class Gate:
    """Callers wait on the event loop and hold no thread, so a crowd of them delays nobody else."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._turned_off = _turned_off(workspace.settings.hosted_methods)
        self._quick, self._slow = CapacityLimiter(_QUICK_AT_ONCE), CapacityLimiter(SLOW_AT_ONCE)
        self._running: dict[Hashable, asyncio.Task[Ranking]] = {}
        self._ranked: set[str] = set()
        self.abandoned_work = False
        """Whether the server stopped in the middle of some work, whose thread then runs on."""

    def methods(self) -> list[MethodInfo]:
        return [
            each._replace(lacks=_TURNED_OFF) if each.name in self._turned_off else each
            for each in self._workspace.methods()
        ]

    def check(self, method: str) -> None:
        """Refuses a hosted method that the operator has not turned on."""
        if (name := find_method(method).name) in self._turned_off:
            raise HTTPException(403, f"{name} is turned off. {_TURNED_OFF}")

    async def rank(
        self,
        symptom: int | str,
        method: str = DEFAULT_METHOD,
        exact: bool = False,
        depth: int = RANKING_DEPTH,
        filter: Filter = EVERYTHING,
    ) -> Ranking:
        """To that depth or more."""
        self.check(method)
        key = _Asked(
            self._workspace.questionnaire.find(symptom).id,
            find_method(method).name,
            exact,
            kept_depth(depth),
            filter,
        )
        # Only the first look may import a re-ranker, which is too slow for the event loop.
        if key.method in self._ranked and (ranking := key.put_to(self._workspace.cached)):
            return ranking
        if earlier := self._running.get(key):
            # It may have begun before a write that this caller knows of, so ask again once it ends.
            await asyncio.shield(earlier)
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._compute(key))
        return await asyncio.shield(self._running[key])

    async def quick(self, work: Callable[..., T], *arguments: Any) -> T:
        """For work that keeps a core busy for a moment, such as a search."""
        return await self._run(partial(work, *arguments), self._quick)

    async def slow(self, work: Callable[..., T], *arguments: Any) -> T:
        if self._slow.statistics().tasks_waiting >= SLOW_WAITING:
            raise HTTPException(
                429, "Too many slow rankings are waiting. Try again shortly.", {"Retry-After": "10"}
            )
        return await self._run(partial(work, *arguments), self._slow)

    async def _run(self, work: Callable[[], T], lane: CapacityLimiter) -> T:
        try:
            return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=lane)
        except asyncio.CancelledError:
            self.abandoned_work = True
            raise

    async def _compute(self, key: _Asked) -> Ranking:
        try:
            lane = self.slow if find_method(key.method).slow or key.limit > PAGE_HITS else self.quick
            cached = await to_thread.run_sync(lambda: key.put_to(self._workspace.cached))
            ranking = cached or await lane(lambda: key.put_to(self._workspace.rank))
        finally:
            del self._running[key]
        self._ranked.add(key.method)
        return ranking


def _turned_off(setting: str) -> set[str]:
    hosted = {method.name for method in METHODS if method.hosted}
    named = set(setting.lower().replace(",", " ").split())
    if not named <= hosted:
        raise InputError(f"SYMPTOMRANK_HOSTED_METHODS may name only {' and '.join(sorted(hosted))}.")
    return hosted - named
