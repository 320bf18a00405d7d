"""The order in which sentences come before an assessor."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from symptomrank.judging.passages import fold
from symptomrank.records import Hit, Sentence
from symptomrank.text import digest

POOL_DEPTH = 20
REFIT_EVERY = 10


@dataclass(frozen=True, slots=True)
class Queue:
    """It holds no score, rank, system or other assessor's verdict."""

    sentences: list[Sentence]
    """The next few."""
    remaining: int
    missing: int = 0
    """The pooled ids that the index doesn't have, and so can't show."""


def shuffled(ids: Iterable[str], assessor: str) -> list[str]:
    """Sorted by a hash, so each assessor has an order of their own that a reload or a refit keeps."""
    return sorted(set(ids), key=lambda id: digest(f"{assessor}\n{id}"))


def most_instructive(hits: Sequence[Hit], judged: Container[str]) -> list[Sentence]:
    """The best hits whose text has no label yet, each text once."""
    return [passage.hit.sentence for passage in fold(hits) if passage.hit.sentence.text not in judged]
