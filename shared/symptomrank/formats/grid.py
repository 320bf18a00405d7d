"""Finds the header among the first rows of a table or a sheet, and tells data rows from further headers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from symptomrank.errors import InputError
from symptomrank.formats.columns import USUAL_NAMES, Layout, layout_of, missing, require, roles
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import Row
from symptomrank.formats.tables import name_key

Cells = tuple[int, list[str]]
"""A row's line, and its cells."""


class Header(NamedTuple):
    line: int
    names: list[str]
    score: int


def by_position(columns: Mapping[str, str]) -> bool:
    """A column that is named by its number means that there is no header."""
    kinds = {name.isascii() and name.isdecimal() for name in columns.values() if name}
    if len(kinds) > 1:
        raise InputError("Name the columns all by position, for a file with no header, or all by name.")
    return kinds == {True}


def numbered(top: Sequence[Cells]) -> Header:
    """Names for a table that has none."""
    width = max(Counter(len(cells) for _, cells in top).items(), key=lambda each: each[::-1])[0]
    return Header(top[0][0], [str(place + 1) for place in range(width)], 0)


def find_header(top: Sequence[Cells], columns: Mapping[str, str]) -> Header | None:
    """The first row that names the most roles, if the rows above it can only be titles.

    A title is narrower than the table. Below a row as wide, only a row of nothing but names is a header.
    """
    best, widest, finder = None, 0, roles(columns)
    for line, names in top:
        places = finder.places(names)
        is_sure = len(names) > widest or len(places) == len(names) > 1 or ("text" in columns and not best)
        if (
            "text" in places
            and is_sure
            and (not best or (len(places) > best.score and len(names) > len(best.names)))
        ):
            best = Header(line, names, len(places))
        widest = max(widest, len(names))
    return best


def no_header(top: Sequence[Cells], origin: Origin) -> InputError:
    width = len(numbered(top).names)
    line, names = next((row for row in top if len(row[1]) >= width), top[0])
    advice = " If there is no header, give the column's position, such as --column text=1."
    return InputError.at(origin.name, line, missing("text", origin.columns, names) + advice)


def checked_layout(header: Header, origin: Origin, bare_na: bool = False) -> Layout:
    try:
        layout = layout_of(header.names, origin, bare_na)
        require(layout, origin)
    except ValueError as error:
        raise InputError.at(origin.name, header.line, str(error)) from None
    folded = [name.casefold() for name in header.names]
    for role, place in layout.places.items():
        if role not in ("date", "group") and folded.count(folded[place]) > 1:
            raise InputError.at(
                origin.name, header.line, f"two columns for the {role} share a name. Rename one."
            )
    return layout


def data_rows(records: Iterable[Cells], layout: Layout, origin: Origin) -> Iterator[Row]:
    """From the row after the header. Each is filled out to the table's width."""
    names = list(layout.names)
    records = (record for record in records if any(map(str.strip, record[1])))
    first = list(islice(records, 2))
    if further := _further_headers([cells for _, cells in first], layout, by_position(origin.columns)):
        origin.notes.left_out["further header row"] += further
    for line, cells in chain(first[further:], records):
        if cells[0].strip() == names[0] and [cell.strip() for cell in cells[: len(names)]] == names:
            origin.notes.left_out["further header row"] += 1
        else:
            yield Row(line, layout, cells + [""] * (len(names) - len(cells)))


def _further_headers(first: list[list[str]], layout: Layout, positional: bool) -> int:
    """Qualtrics has a row of questions under the names, and in CSV a row of import ids under that.

    SurveyMonkey has a row of the answers' kinds.
    """
    for count, cells in enumerate(first, 1):
        if any(cell.startswith('{"ImportId"') for cell in cells):
            return count
    if not first:
        return 0
    if "Open-Ended Response" in first[0]:
        return 1
    pairs = [(name_key(name), name_key(cell)) for name, cell in zip(layout.names, first[0], strict=False)]
    if positional:  # The user said that there is no header, but this is one.
        text = "".join(first[0][layout.places["text"] :][:1])
        return int(text.casefold() in USUAL_NAMES["text"].split())
    return int(any(name == cell and name in ("responseid", "startdate") for name, cell in pairs))
