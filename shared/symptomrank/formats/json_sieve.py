"""Drops the lines of a dump that no filter matches, reading only the keys that the filters ask about."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress
from operator import attrgetter
from typing import Any

from symptomrank.filters import Filter
from symptomrank.formats.columns import Layout
from symptomrank.formats.dates import iso_date, order_shown
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import FILTERED, field_value
from symptomrank.formats.source import Source

_DAY = 86_400
_Passing = Callable[[list[str]], Sequence[int]]
"""From lines to the places of those that pass."""


class Sieve:
    """A line that it is unsure of passes, and is judged as any other row is."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._passing: _Passing | None = None

    def learn(self, layout: Layout) -> None:
        """The first layout that has every field says under which keys they are."""
        origin = self._origin
        if self._passing or not origin.options.filters or layout.fields.keys() != origin.asked.keys():
            return
        places = [*layout.fields.values(), *([layout.places.get("date")] if origin.asks_date else [])]
        keys = [layout.names[place] for place in places if place is not None]
        if len(set(keys)) == len(places):
            with suppress(ValueError):  # msgspec has no way to name a key that holds a quote.
                self._passing = self._test(list(layout.fields), keys)

    def sift(self, source: Source) -> Iterator[tuple[int, str]]:
        for first, lines, _ in source.blocks():
            places = self._passing(lines) if self._passing else range(len(lines))
            if dropped := len(lines) - len(places):
                self._origin.notes.left_out[FILTERED] += dropped
            for place in places:
                yield first + place, lines[place]

    def _test(self, fields: list[str], keys: list[str]) -> _Passing:
        import msgspec

        origin, names = self._origin, [f"key{n}" for n in range(len(keys))]
        kinds: list[Any] = [str | int | bool | None] * len(fields) + [str | int | float] * origin.asks_date
        shape = msgspec.defstruct(
            "Keys", list(zip(names, kinds, strict=True)), rename=dict(zip(names, keys, strict=True)), gc=False
        )
        decode, getters = msgspec.json.Decoder(shape).decode, list(map(attrgetter, names))

        @lru_cache(maxsize=2**15, typed=True)
        def admitting(*cells: object) -> list[Filter]:
            pairs = zip(fields, cells, strict=True)
            values = {name: field_value(str(cell)) for name, cell in pairs if cell is not None}
            for name, value in values.items():
                origin.saw(name, value)
            return [each for each in origin.options.filters if each.admits_values(values.get)]

        def passing(lines: list[str]) -> list[int]:
            """No Python code runs for a line whose values were seen before, and are not wanted."""
            try:
                rows = list(map(decode, lines))
            except (ValueError, RecursionError):
                half = len(lines) // 2
                return [*passing(lines[:half]), *(half + n for n in passing(lines[half:]))] if half else [0]
            columns = (map(getter, rows) for getter in getters[: len(fields)])
            filters = list(map(admitting, *columns)) if fields else [admitting()] * len(rows)
            places = compress(range(len(rows)), filters)
            if origin.asks_date:
                return [place for place in places if _may_admit(filters[place], getters[-1](rows[place]))]
            return list(places)

        return passing


def _may_admit(filters: list[Filter], cell: str | float) -> bool:
    is_seconds = not isinstance(cell, str) and 10**9 <= cell < 2**32
    date = _sure_date(str(int(cell) // _DAY * _DAY if is_seconds else cell))
    return not date or any(each.admits_date(date) for each in filters)


@lru_cache(maxsize=4096)
def _sure_date(cell: str) -> str:
    """Empty too for one that tells the order of day and month, since other rows may need it."""
    with suppress(ValueError):
        return "" if order_shown(cell) else iso_date(cell)
    return ""
