"""Tables as spreadsheets and scripts save them: any usual separator, titles above the header, blank rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from symptomrank.formats.source import Source
from symptomrank.limits import RECORD_CHARACTERS

Places = dict[str, list[int]]
"""The columns that could play each role, the likeliest first."""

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
        columns: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            columns.setdefault(_key(name), []).append(place)
        found = {role: [p for k in keys for p in columns.get(k, ())] for role, keys in self._keys.items()}
        return {role: places for role, places in found.items() if places}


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
        best, most = None, 0
        for number, line in self.top:
            for separator in separators:
                names = named_cells(line, separator)
                places = roles.places(names)
                count = len({columns[0] for columns in places.values()})
                if needed <= places.keys() and count > most:
                    best, most = Layout(number, separator, places, len(names), names), count
        if best:
            for role, columns in best.places.items():
                if len({_key(best.header[column]) for column in columns}) < len(columns):
                    raise self._source.error(
                        best.line, f"two columns for the {role} have one name. Rename one."
                    )
        return best

    def rows(self, layout: Layout) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by role. Blank rows and repeats of the header are left out."""
        lines = chain((line for line in self.top if line[0] >= layout.line), self._lines)
        least = 1 + max(max(columns) for columns in layout.places.values())
        for number, line in lines:
            cells = self._cells(number, line, lines, layout.separator)
            if (
                not any(map(str.strip, cells))
                or [cell.strip() for cell in cells[: layout.width]] == layout.header
            ):
                continue
            if len(cells) < least or any(map(str.strip, cells[layout.width :])):
                raise self._source.error(
                    number,
                    f"the row has {len(cells)} cells, but line {layout.line} has {layout.width}. "
                    "A cell that holds the separator or a line break needs quotes around it.",
                )
            yield number, pick(cells, layout.places)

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


def pick(cells: Sequence[str], places: Places) -> dict[str, str]:
    """For each role the first cell that is not blank, as a dump may hold both `body` and `selftext`."""
    row = {}
    for role, columns in places.items():
        for column in columns:
            row[role] = cells[column]
            if row[role].strip():
                break
    return row


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.removesuffix("\n").split(separator)


def _key(name: str) -> str:
    return _FILLER.sub("", name).casefold()
