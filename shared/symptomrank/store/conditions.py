"""The payload keys that filters look at, and a filter as conditions on them. Both stores share these."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symptomrank.filters import Filter, fields_of
from symptomrank.records import Sentence
from symptomrank.store.protocol import Payload

FIELDS = "fields"
"""`name=value` for the group and each kept column. One index then serves them all."""
NAMES = "names"
"""Their names, and `date` if there is one."""
DAY = "day"
"""The date as a number: 20240131."""


class Conditions(NamedTuple):
    choices: list[list[str]]
    """A point needs one of each list among its `FIELDS`."""
    days: tuple[int, int] | None

    @classmethod
    def of(cls, filter: Filter) -> "Conditions":
        choices = [[f"{name}={value}" for value in values] for name, values in filter.where]
        has_period = filter.since or filter.until
        return cls(
            choices, (_day(filter.since or "0"), _day(filter.until or "99999999")) if has_period else None
        )


def filter_keys(sentence: Sentence) -> Payload:
    """Only those that it has a value for, so a corpus with none pays nothing."""
    if not (sentence.date or sentence.group or sentence.kept):
        return {}
    fields = fields_of(sentence)
    keys: Payload = {FIELDS: [f"{name}={value}" for name, value in fields.items()], NAMES: list(fields)}
    if sentence.date:
        keys |= {DAY: _day(sentence.date), NAMES: [*fields, "date"]}
    return keys


def unindexed(payloads: Sequence[Payload], indexed: Iterable[str]) -> list[str]:
    """The keys that need an index before these are stored."""
    return [
        key
        for key in sorted({FIELDS, NAMES, DAY}.difference(indexed))
        if any(key in each for each in payloads)
    ]


def _day(date: str) -> int:
    return int(date[:10].replace("-", ""))
