"""Tables as spreadsheets and scripts save them: any usual separator, titles above the header, blank rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from symptomrank.formats.source import Source
from symptomrank.limits import RECORD_CHARACTERS

Places = dict[str, int]
"""The column of each role."""

TOP_LINES = 20
NOT_CLOSED = 'a quoted cell is not closed, or has a quote inside that is not doubled ("").'
_FILLER = re.compile(r"[\s_.-]+")

# The limit is the process's, and by default far below ours.
csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_CHARACTERS))


class Roles:
    """Finds columns by name, whatever the letter case, spaces, dots, hyphens and underscores."""

    def __init__(self, usual: Mapping[str, Sequence[str]], named: Mapping[str, str]) -> None:
        taken = {name_key(name) for name in named.values()}
        wanted = {role: [n for n in names if name_key(n) not in taken] for role, names in usual.items()}
        wanted |= {role: [name] for role, name in named.items()}
        self._wanted = {role: [(name_key(n), n.casefold()) for n in names] for role, names in wanted.items()}

    def places(self, names: Iterable[str]) -> Places:
        """A role takes the first of its names that is there, and that no earlier role took.

        Of `author_id` and `author.id`, it takes the one that is spelled as its own name is.
        """
        free: dict[str, dict[str, int]] = {}
        for place, name in enumerate(names):
            free.setdefault(name_key(name), {})[name.casefold()] = place
        places = {}
        for role, wanted in self._wanted.items():
            for key, name in wanted:
                if alike := free.get(key):
                    places[role] = alike.pop(name if name in alike else next(iter(alike)))
                    break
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
        self.top = list(islice(self._lines, TOP_LINES))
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
            keys = [name_key(name) for name in best.header]
            for role, place in best.places.items():
                if keys.count(keys[place]) > 1:
                    raise self._source.error(
                        best.line, f"two columns for the {role} share a name. Rename one."
                    )
        return best

    def rows(self, layout: Layout) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by role. Blank rows and repeats of the header are left out."""
        lines = self.lines_from(layout.line)
        least = 1 + max(layout.places.values())
        for number, line in lines:
            cells = self._cells(number, line, lines, layout.separator)
            if (
                not any(map(str.strip, cells))
                or [cell.strip() for cell in cells[: layout.width]] == layout.header
            ):
                continue
            if len(cells) < least or any(map(str.strip, cells[layout.width :])):
                raise self._source.error(number, wrong_width(len(cells), layout.line, layout.width))
            yield number, {role: cells[place] for role, place in layout.places.items()}

    def lines_from(self, number: int) -> Iterator[tuple[int, str]]:
        return chain((line for line in self.top if line[0] >= number), self._lines)

    def _cells(self, number: int, line: str, lines: Iterator[tuple[int, str]], separator: str) -> list[str]:
        size = len(line)

        def more() -> Iterator[str]:
            nonlocal size
            for _, further in lines:
                size += len(further)
                self._source.check_size(number, size)
                yield further

        try:
            return cells_of(line, separator, more())
        except csv.Error:
            raise self._source.error(number, NOT_CLOSED) from None


def cells_of(line: str, separator: str, more: Iterable[str] = ()) -> list[str]:
    """A record's cells. It takes `more` lines while a quote is open, and raises `csv.Error` at a bad one."""
    if separator == " ":
        return line.split()
    if '"' not in line:
        return line.removesuffix("\n").split(separator)
    return next(csv.reader(chain([line], more), delimiter=separator, strict=True, skipinitialspace=True))


def wrong_width(cells: int, header_line: int, width: int) -> str:
    return (
        f"the row has {cells} cell{'s' * (cells != 1)}, but line {header_line} has {width}. "
        "A cell that holds the separator or a line break needs quotes around it."
    )


def named_cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))


def trimmed(cells: list[str]) -> list[str]:
    """Up to the last that is not blank."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    return _FILLER.sub("", name).casefold()
