"""Tables as spreadsheets and scripts save them: any usual separator, titles above the header, blank rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from symptomrank.formats.source import Source
from symptomrank.limits import RECORD_CHARACTERS

Places = dict[str, int]
"""The column of each role."""

_TOP_LINES = 20
_FILLER = re.compile(r"[\s_.-]+")

# The limit is the process's, and by default far below ours.
csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_CHARACTERS))


class Roles:
    """Finds columns by name, whatever the letter case, spaces, dots, hyphens and underscores."""

    def __init__(self, usual: Mapping[str, Sequence[str]], named: Mapping[str, str]) -> None:
        taken = {_key(name) for name in named.values()}
        self._keys = {role: [k for k in map(_key, names) if k not in taken] for role, names in usual.items()}
        self._keys |= {role: [_key(name)] for role, name in named.items()}

    def places(self, names: Iterable[str]) -> Places:
        """A role takes the first of its names that is there, and that no earlier role took."""
        free = {_key(name): place for place, name in enumerate(names)}
        places = {}
        for role, keys in self._keys.items():
            if key := next((key for key in keys if key in free), None):
                places[role] = free.pop(key)
        return places


class Layout(NamedTuple):
    line: int
    """Of the header, or else of the first row."""
    separator: str
    """A space stands for any run of white space."""
    places: Places
    width: int
    header: Sequence[str] = ()


class Table:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._lines = dropwhile(lambda line: not line[1].strip(" \t\n,;|"), source.lines())
        self.top = list(islice(self._lines, _TOP_LINES))
        """The numbered lines where a header could be."""

    def header(self, roles: Roles, needed: set[str], separators: str) -> Layout | None:
        """From the first line that names the most roles."""
        layouts = (
            Layout(number, separator, roles.places(names), len(names), names)
            for number, line in self.top
            for separator in separators
            for names in [named_cells(line, separator)]
        )
        fitting = (layout for layout in layouts if needed <= layout.places.keys())
        best = max(fitting, key=lambda layout: len(layout.places), default=None)
        if best:
            keys = [_key(name) for name in best.header]
            for role, place in best.places.items():
                if keys.count(keys[place]) > 1:
                    raise self._source.error(
                        best.line, f"two columns for the {role} share a name. Rename one."
                    )
        return best

    def rows(self, layout: Layout) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by role. Blank rows and repeats of the header are left out."""
        lines = chain((line for line in self.top if line[0] >= layout.line), self._lines)
        least = 1 + max(layout.places.values())
        for number, line in lines:
            cells = self._cells(number, line, lines, layout.separator)
            if (
                not any(map(str.strip, cells))
                or [cell.strip() for cell in cells[: layout.width]] == layout.header
            ):
                continue
            if len(cells) < least or any(map(str.strip, cells[layout.width :])):
                found = f"{len(cells)} cells" if cells[1:] else "1 cell"
                raise self._source.error(
                    number,
                    f"the row has {found}, but line {layout.line} has {layout.width}. "
                    "A cell that holds the separator or a line break needs quotes around it.",
                )
            yield number, {role: cells[place] for role, place in layout.places.items()}

    def _cells(self, number: int, line: str, lines: Iterator[tuple[int, str]], separator: str) -> list[str]:
        if separator == " " or '"' not in line:
            return _split(line, separator)
        size = len(line)

        def record() -> Iterator[str]:
            nonlocal size
            yield line
            for _, more in lines:
                size += len(more)
                self._source.check_size(number, size)
                yield more

        try:
            return next(csv.reader(record(), delimiter=separator, strict=True, skipinitialspace=True))
        except csv.Error:
            # Many scripts write tab-separated text with no quoting, where a cell may begin with a quotation.
            if separator == "\t" and size == len(line) and line.count('"') > 1:
                return _split(line, separator)
            cause = 'a quoted cell is not closed, or has a quote inside that is not doubled ("").'
            raise self._source.error(number, cause) from None


def named_cells(line: str, separator: str) -> list[str]:
    """One line's cells, up to the last that is not blank."""
    cells = (
        line.split()
        if separator == " "
        else next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    )
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.removesuffix("\n").split(separator)


def _key(name: str) -> str:
    return _FILLER.sub("", name).casefold()
