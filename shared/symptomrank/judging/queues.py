"""The order in which sentences come before an assessor."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from symptomrank.judging.uploads import Scored
from symptomrank.records import Hit, Sentence
from symptomrank.text import digest


@dataclass(frozen=True, slots=True)
class Queue:
    """It holds no score, rank, system or other assessor's verdict."""

    sentences: list[Sentence]
    """The next few."""
    remaining: int
    missing: int = 0
    """The pooled ids that the index doesn't have, and so can't show."""


def shuffled_pool(lists: Iterable[Scored], depth: int, assessor: str) -> list[str]:
    """Sorted by a hash, so each assessor has an order of their own that a reload or a refit keeps."""
    ids = {id for scored in lists for id, _ in scored[:depth]}
    return sorted(ids, key=lambda id: digest(f"{assessor}\n{id}"))


def most_instructive(hits: Sequence[Hit], settled: Collection[str]) -> list[Sentence]:
    """The best hits that have no verdict yet, each text once."""
    seen = {hit.sentence.text for hit in hits if hit.sentence.id in settled}
    queue = []
    for hit in hits:
        if hit.sentence.text not in seen:
            seen.add(hit.sentence.text)
            queue.append(hit.sentence)
    return queue
