"""Writings in an Excel workbook: a row for each, on every visible sheet that has a text column."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from symptomrank.errors import CutShortError, InputError
from symptomrank.formats import grid
from symptomrank.formats.archives import Meter
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import Row, sentences_of_rows
from symptomrank.formats.source import check_size
from symptomrank.formats.tables import TOP_LINES, trimmed
from symptomrank.records import Sentence

_MOST_ROWS = 2**20
"""Excel's own limit. openpyxl fills in every row up to the highest number that a file names."""


def read_file(file: IO[bytes], meter: Meter, origin: Origin) -> Iterator[Sentence]:
    with _undamaged(origin.name):
        with zipfile.ZipFile(file) as archive:
            meter.check_whole(sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    return sentences_of_rows(_rows(book, origin), origin)


def _rows(book: Any, origin: Origin) -> Iterator[Row]:
    refusals, has_table = [], False
    for sheet in book.worksheets:
        records = _records(sheet, origin.name)
        if not (top := list(islice(records, TOP_LINES))):
            continue
        named = [(number, trimmed(cells)) for number, cells in top]
        positional = grid.by_position(origin.columns)
        header = grid.numbered(top) if positional else grid.find_header(named, origin.columns)
        # With no names, nothing tells a second sheet of writings from a sheet of anything else.
        if not header or sheet.sheet_state != "visible" or (positional and has_table):
            refusals.append(grid.no_header(named, origin))
            origin.notes.left_out[
                "hidden or further sheet" if header else "sheet that had no text column"
            ] += 1
            continue
        if positional:
            header = grid.numbered([max(top, key=lambda row: len(row[1]))])._replace(line=0)
        has_table, layout = True, grid.checked_layout(header, origin)
        below = (record for record in chain(top, records) if record[0] > header.line)
        yield from grid.data_rows(below, layout, origin)
    if refusals and not has_table:
        raise refusals[0]


def _records(sheet: Any, name: str) -> Iterator[grid.Cells]:
    sheet.reset_dimensions()  # Some programs write wrong ones, which would hide rows.
    rows = enumerate(islice(sheet.iter_rows(values_only=True), _MOST_ROWS), 1)
    while True:
        with _undamaged(name):
            block = list(islice(rows, 256))
        if not block:
            return
        for number, values in block:
            cells = ["" if value is None else unescape(str(value)) for value in values]
            check_size(name, number, sum(map(len, cells)))
            if any(map(str.strip, cells)):
                yield number, cells


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        # Its warnings are about styles, and can quote a cell.
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever a damaged part happens to raise.
        raise CutShortError(
            f"{name} is cut short, damaged, has a password, or is not an .xlsx workbook."
        ) from None
