"""Writings in CSV or TSV, a row for each."""

import csv
import math
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from symptomrank.formats import grid
from symptomrank.formats.columns import Layout
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import sentences_of_rows
from symptomrank.formats.source import Source
from symptomrank.formats.strays import refuse_stray
from symptomrank.formats.tables import NOT_CLOSED, Table, cells_of, named_cells, wrong_width
from symptomrank.limits import RECORD_CHARACTERS
from symptomrank.records import Sentence

# With one column nothing shows the separator, and the first of these leaves the most text whole.
_SEPARATORS = "\t,;|"
_SWALLOWED = 'a quoted cell runs on over lines that look like rows. Double each quote inside a cell ("").'
_Line = tuple[int, str]


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    table = Table(source)
    if not table.top:
        return
    if grid.by_position(origin.columns):
        separator, header = _without_header(table.top, source.name)
        start = header.line
    else:
        separator, header = _with_header(table.top, source, origin)
        start = header.line + 1
    layout = grid.checked_layout(header, origin, bare_na=True)
    records = _Records(table.lines_from(start), separator, header.line, layout, source, origin)
    yield from sentences_of_rows(grid.data_rows(records, layout, origin), origin)


def _with_header(top: list[_Line], source: Source, origin: Origin) -> tuple[str, grid.Header]:
    cells = {each: [(number, named_cells(line, each)) for number, line in top] for each in _SEPARATORS}
    # Once a table has begun, a line with another separator is inside a cell, as a Markdown table can be.
    starts = {each: _start(top, each) for each in _SEPARATORS}
    if "text" not in origin.columns:
        first = min(starts.values())
        cells = {
            each: [row for row in cells[each] if row[0] <= first or starts[each] == first] for each in cells
        }
    found = {each: header for each in cells if (header := grid.find_header(cells[each], origin.columns))}
    if found:
        return max(found.items(), key=lambda each: (each[1].score, len(each[1].names)))
    refuse_stray(source)
    raise grid.no_header(cells[_without_header(top, source.name)[0]], origin)


def _start(top: list[_Line], separator: str) -> float:
    """The line of the first record that has several cells, and as many as the next."""
    reader = csv.reader((line for _, line in top), delimiter=separator, skipinitialspace=True)
    records = [(top[reader.line_num - 1][0], len(cells)) for cells in reader if cells]
    return next((line for (line, width), (_, below) in pairwise(records) if width == below > 1), math.inf)


def _without_header(top: list[_Line], name: str) -> tuple[str, grid.Header]:
    """The separator under which a table begins first, and then gives the most rows of one width."""

    def trial(separator: str) -> tuple[tuple[float, ...], str, grid.Header]:
        records = csv.reader((line for _, line in top), delimiter=separator, skipinitialspace=True)
        rows = [(top[0][0], cells) for cells in records if cells] or [(top[0][0], [""])]
        header = grid.numbered(rows)
        width = len(header.names)
        even = sum(len(cells) == width for _, cells in rows)
        return (-_start(top, separator), width > 1, even, width), separator, header

    separators = "\t" if ".tsv" in name.lower() else _SEPARATORS
    return max(map(trial, separators), key=lambda each: each[0])[1:]


class _Records:
    """Each whole record's line and cells. A stray quote must neither cost the rows after it, nor hide them."""

    def __init__(
        self, lines: Iterator[_Line], separator: str, top: int, layout: Layout, source: Source, origin: Origin
    ) -> None:
        self._lines, self._separator, self._top = lines, separator, top
        self._source, self._origin, self._layout = source, origin, layout
        self._width = len(layout.names)
        self._again: deque[_Line] = deque()
        # In prose a space follows a comma, and digits stand on both sides of one in a number.
        mark = re.escape(separator)
        cell = (
            rf"[^{mark}\n]*{mark}"
            if separator == "\t"
            else rf"[^{mark}\n]*{mark}(?! |(?<=\d.)\d\d\d\b[^{mark}])"
        )
        self._row = re.compile(rf"(?![\t ])(?:{cell}){{{self._width - 1}}}")
        self._quoted_cell = re.compile(rf'(?:^|{mark})"[^{mark}"\n]')

    def __iter__(self) -> Iterator[grid.Cells]:
        places, width = self._layout.places, self._width
        least = 1 + max(place for role, place in places.items() if role not in ("date", "group"))
        text = places["text"] if "docno" in places else None
        is_lost = False  # After a broken quote, a line may be the rest of that cell.
        while first := (self._again.popleft() if self._again else next(self._lines, None)):
            number, line = first
            if not line.strip():
                continue
            taken = [first]
            try:
                if is_lost and not (self._row.match(line) or self._quoted_cell.search(line)):
                    raise ValueError("this seems to be the rest of a broken row above it.")
                is_lost, cells = False, self._cells(taken)
            except ValueError as error:
                is_lost = is_lost or line.count('"') % 2 == 1
                self._origin.broken(number, str(error))
                continue
            if any(map(str.strip, cells[width:])) or (len(cells) < least and any(map(str.strip, cells))):
                self._origin.broken(number, wrong_width(len(cells), self._top, width))
                continue
            if "NA" in cells and not any('"NA"' in line for _, line in taken):  # R's empty cell
                cells = ["" if cell == "NA" and place != text else cell for place, cell in enumerate(cells)]
            yield number, cells

    def _cells(self, taken: list[_Line]) -> list[str]:
        """Adds the record's further lines to `taken`. No line is read more than twice."""
        number, line = taken[0]
        if '"' not in line:
            return cells_of(line, self._separator)
        try:
            cells = cells_of(line, self._separator, () if self._again else self._more(taken))
        except csv.Error:
            cells = None
        rest = [more for _, more in taken[1:] if more.strip()]
        has_rows = self._width > 1 and bool(rest) and all(map(self._row.match, rest))
        if cells is not None and not (has_rows and "writer" in self._layout.places):
            return cells
        size = sum(len(more) for _, more in taken)
        if cells is None and not has_rows:
            self._source.check_size(number, size)
            if not self._again and self._is_last():  # It may be cut short at a line end inside a cell.
                self._source.open_end = True
                if self._source.whole_lines:
                    return []
        if cells is None or self._separator == "\t" or self._width > 2:  # One comma a line may be prose.
            self._again.extend(taken[1:])
            # Many scripts write tab-separated text with no quoting, where a cell may begin with a quotation.
            if self._separator == "\t" and (has_rows or (not rest and line.count('"') > 1)):
                return line.removesuffix("\n").split("\t")
        raise ValueError(NOT_CLOSED if cells is None else _SWALLOWED)

    def _more(self, taken: list[_Line]) -> Iterator[str]:
        size = len(taken[0][1])
        while size <= RECORD_CHARACTERS and (more := next(self._lines, None)):
            taken.append(more)
            size += len(more[1])
            if size <= RECORD_CHARACTERS:
                yield more[1]

    def _is_last(self) -> bool:
        following = list(islice(self._lines, 1))
        self._lines = chain(following, self._lines) if following else self._lines
        return not following
