"""Hits as a person reads them: equal texts once."""

from collections.abc import Iterable
from typing import NamedTuple

from symptomrank.records import Hit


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
