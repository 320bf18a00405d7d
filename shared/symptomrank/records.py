"""The plain records that flow from a file to a ranking."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]
    Scores = NDArray[np.floating[Any]]
else:  # Reading a qrels file should not wait for NumPy to load.
    Vectors = Scores = Any

Purpose = Literal["train", "evaluate", "count"]

Columns = Mapping[str, str] | None
"""For tables of writings: the column that plays each role, where its name is not a usual one."""

Pairs = Set[tuple[int, str]]
"""Judgments, each as its symptom and its sentence's id."""

Progress = Callable[[str, float, float], None]
"""Told the name of a step, how much of it is done, and its total."""


def silent(step: str, done: float, total: float) -> None:
    """The progress report that goes nowhere."""


class Sentence(NamedTuple):
    id: str
    text: str
    writer: str = ""
    pre: str = ""
    post: str = ""
    writing: str = ""
    """The id that its writing has in the user's file, if any."""
    date: str = ""
    """ISO 8601, in UTC: `2024-01-31`, or `2024-01-31T09:30:00Z`."""
    group: str = ""
    kept: tuple[tuple[str, str], ...] = ()
    """The columns that `--keep` named, each with its value."""


class Qrel(NamedTuple):
    symptom: int
    id: str
    relevant: int
    """True or False, or a grade above 1, which only nDCG tells from True."""


class Judgment(NamedTuple):
    """A qrel with its own copy of the sentence, since ids of different years can collide."""

    symptom: int
    sentence: Sentence
    relevant: bool
    disputed: bool = False
    """Whether it is relevant by a majority, and not unanimously."""


@dataclass(frozen=True, slots=True)
class Symptom:
    id: int
    slug: str
    name: str
    description: str
    examples: tuple[str, ...]
    near_misses: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Training:
    """The judgments as the last Learn resolved them."""

    judgments: tuple[Judgment, ...] = ()
    digest: str = ""
    """Of the content alone, and empty when there are no judgments."""
    sources: tuple[str, ...] = ()

    @cached_property
    def pairs(self) -> frozenset[tuple[int, str]]:
        return frozenset((each.symptom, each.sentence.id) for each in self.judgments)

    def examples(self, symptom: Symptom) -> list[Sentence]:
        """The symptom's judged-relevant sentences, or the questionnaire's while there are none."""
        judged = [each.sentence for each in self.judgments if each.relevant and each.symptom == symptom.id]
        return judged or [Sentence("", text) for text in symptom.examples]


class Head(NamedTuple):
    """A sentence scores `vector @ its vector + bias`, plus `prior` if it is in the first person."""

    vector: Vectors
    bias: float = 0.0
    prior: float = 0.0
    feedback: float = 0.0
    """How far the vector is to move toward its own top sentences."""


class Hit(NamedTuple):
    rank: int
    score: float
    sentence: Sentence
    first_stage_rank: int


@dataclass(frozen=True, slots=True, eq=False)
class Ranking:
    """Unique ids, under scores that strictly decrease as float32."""

    symptom: Symptom
    method: str
    hits: Sequence[Hit]
    """A very long list fetches its text as it is read."""
    complete: bool
    coverage: float
    """The share of the corpus that is embedded: an estimate until `complete`."""
    provenance: Mapping[str, Any]
    trained_on: Pairs = frozenset()
