"""Drops the lines of a dump that no filter matches, reading only the keys that the filters ask about."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from symptomrank.filters import Filter
from symptomrank.formats.columns import Layout
from symptomrank.formats.dates import iso_date, order_shown
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import FILTERED, field_value


class Sieve:
    """A line that it is unsure of passes, and is judged as any other row is."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._is_out: Callable[[str], bool] | None = None

    def learn(self, layout: Layout) -> None:
        """The first layout that has every field says under which keys they are."""
        origin = self._origin
        if self._is_out or not origin.options.filters or layout.fields.keys() != origin.asked.keys():
            return
        places = [*layout.fields.values(), *([layout.places.get("date")] if origin.asks_date else [])]
        keys = [layout.names[place] for place in places if place is not None]
        if len(set(keys)) == len(places):
            with suppress(ValueError):  # msgspec has no way to name a key that holds a quote.
                self._is_out = self._test(list(layout.fields), keys)

    def sift(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        left_out = self._origin.notes.left_out
        for line in lines:
            if self._is_out and self._is_out(line[1]):
                left_out[FILTERED] += 1
            else:
                yield line

    def _test(self, fields: list[str], keys: list[str]) -> Callable[[str], bool]:
        import msgspec

        origin, names, count = self._origin, [f"key{n}" for n in range(len(keys))], len(fields)
        kinds: list[Any] = [str | int | bool | None] * count + [str | int | float] * origin.asks_date
        shape = msgspec.defstruct(
            "Keys", list(zip(names, kinds, strict=True)), rename=dict(zip(names, keys, strict=True)), gc=False
        )
        decode, astuple = msgspec.json.Decoder(shape).decode, msgspec.structs.astuple

        @lru_cache(maxsize=2**15, typed=True)
        def admitting(*cells: object) -> list[Filter]:
            values = {
                name: field_value(str(cell))
                for name, cell in zip(fields, cells, strict=True)
                if cell is not None
            }
            for name, value in values.items():
                origin.saw(name, value)
            return [each for each in origin.options.filters if each.admits_values(values.get)]

        def is_out(line: str) -> bool:
            try:
                cells = astuple(decode(line))
                filters = admitting(*cells[:count])
                if not filters or not origin.asks_date:
                    return not filters
                cell = str(cells[count])
                return not order_shown(cell) and not any(each.admits_date(iso_date(cell)) for each in filters)
            except (ValueError, RecursionError):
                return False

        return is_out
