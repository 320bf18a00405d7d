"""A stage gives a list of candidates for each symptom. `%` cuts, `>>` chains, and `+` and `*` mix scores.

Stages are plain values, and import nothing heavy until they run.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

from symptomrank.errors import InputError
from symptomrank.limits import RANKING_DEPTH
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request, depth_of
from symptomrank.records import Pairs

if TYPE_CHECKING:
    from symptomrank.pipeline.candidates import Candidates


class Stage(ABC):
    @abstractmethod
    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        """For each symptom in turn, at least the request's depth, if there are so many."""

    def after(self, source: "Stage") -> "Stage":
        """This stage, working on the candidates of `source`."""
        raise InputError(f"{self} searches the whole corpus, so it can't follow >>. Mix it in with +.")

    def sources(self) -> tuple["Stage", ...]:
        return ()

    def lacks(self, context: Context) -> str | None:
        """What the user must install, set or run first. This and the next two are of this stage alone."""
        return None

    def provenance(self, context: Context) -> dict[str, Any]:
        return {}

    def trained_on(self, context: Context) -> Pairs:
        """Any judgments behind it, beyond the snapshot's."""
        return frozenset()

    def walk(self) -> Iterator["Stage"]:
        """Every stage of the pipeline, each after those that feed it."""
        for source in self.sources():
            yield from source.walk()
        yield self

    def __mod__(self, depth: int) -> "Stage":
        return Cut(self, depth_of(depth))

    def __rshift__(self, following: "Stage") -> "Stage":
        if not isinstance(following, Stage):
            raise InputError("Only a stage can follow >>. Make one of your function with rerank(function).")
        return following.after(self)

    def __add__(self, other: "Stage") -> "Stage":
        return Sum(self, other) if isinstance(other, Stage) else NotImplemented

    def __mul__(self, weight: float) -> "Stage":
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise InputError("A stage's weight must be a finite number.")
        return Scaled(self, float(weight))

    __rmul__ = __mul__


@dataclass(frozen=True, repr=False)
class Cut(Stage):
    source: Stage
    depth: int

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        lists = self.source.run(replace(request, depth=self.depth), context)
        return (each[: self.depth] for each in lists)

    def after(self, source: Stage) -> Stage:
        return replace(self, source=self.source.after(source))

    def sources(self) -> tuple[Stage, ...]:
        return (self.source,)

    def __repr__(self) -> str:
        return f"({self.source} % {self.depth})"


@dataclass(frozen=True, repr=False)
class Scaled(Stage):
    source: Stage
    weight: float

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        for each in self.source.run(request, context):
            scaled = each.rescored(self.weight * each.scores)
            yield scaled if self.weight > 0 else scaled.sorted(context.corpus)

    def after(self, source: Stage) -> Stage:
        return replace(self, source=self.source.after(source))

    def sources(self) -> tuple[Stage, ...]:
        return (self.source,)

    def __repr__(self) -> str:
        return f"({self.weight:g} * {self.source})"


@dataclass(frozen=True, repr=False)
class Sum(Stage):
    left: Stage
    right: Stage

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        request = at_least_usual(request)
        for left, right in zip(*(each.run(request, context) for each in self.sources()), strict=True):
            yield left.plus(right).sorted(context.corpus)

    def after(self, source: Stage) -> Stage:
        return Sum(self.left.after(source), self.right.after(source))

    def sources(self) -> tuple[Stage, ...]:
        return self.left, self.right

    def __repr__(self) -> str:
        return f"({self.left} + {self.right})"


@dataclass(frozen=True, repr=False)
class Named(Stage):
    """A pipeline that is part of the package. Its code can't change, so its rankings can be kept."""

    name: str
    line: Stage
    description: str

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        return self.line.run(request, context)

    def sources(self) -> tuple[Stage, ...]:
        return (self.line,)

    def __repr__(self) -> str:
        return f"method({self.name!r})"


def at_least_usual(request: Request) -> Request:
    """For stages that change the order, so that a short list is the top of the usual one."""
    return replace(request, depth=max(request.depth, RANKING_DEPTH))
