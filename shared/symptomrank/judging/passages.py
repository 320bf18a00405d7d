"""Hits as a person reads them: equal texts once."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from symptomrank.records import Hit

_DEEPEST = 200_000


class Passage(NamedTuple):
    hit: Hit
    copies: list[Hit]
    """The later hits that have the same text."""


def fold(hits: Iterable[Hit]) -> list[Passage]:
    """Each text at the place of its best hit."""
    passages: dict[str, Passage] = {}
    for hit in hits:
        if hit.sentence.text in passages:
            passages[hit.sentence.text].copies.append(hit)
        else:
            passages[hit.sentence.text] = Passage(hit, [])
    return list(passages.values())


def first_passages(search: Callable[[int], Sequence[Hit]], count: int) -> list[Passage]:
    """`count` of them with all their copies, or as many as there are. `search` takes a depth.

    Equal texts score alike, so a passage is whole once another text has come after it.
    """
    depth = 2 * count + 1
    while len(passages := fold(hits := search(depth))) <= count and len(hits) == depth < _DEEPEST:
        depth = min(4 * depth, _DEEPEST)
    return passages[:count]
