"""From the rows of any table to sentences: filters, dates, and whose words a row holds."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from symptomrank.errors import InputError
from symptomrank.filters import plain_value, whole_number
from symptomrank.formats import dates
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.columns import Layout
from symptomrank.formats.prose import is_placeholder
from symptomrank.formats.reading import Origin, Reading, Sighting
from symptomrank.formats.spreadsheet import unguarded
from symptomrank.formats.writings import Details, ready_sentence, sentences_of, with_context
from symptomrank.limits import FIELD_CHARACTERS, NAME_CHARACTERS
from symptomrank.records import Sentence

FILTERED = "row that the filter does not match"
PATIENCE = 100_000
"""Rows. If none has a key that the command names, the rest of a large dump is not waited for."""

_SENTENCE_ID = re.compile(r"\S+_\d+_\d+")
_AHEAD_CHARACTERS = 20_000_000
"""How far to look for a date that tells the day from the month."""


class Row(NamedTuple):
    line: int
    layout: Layout
    cells: Sequence[str]


def sentences_of_rows(rows: Iterable[Row], origin: Origin) -> Iterator[Sentence]:
    if origin.options.first_rows:
        _note_first(rows, origin)
        return
    dating, layout = Dating(origin), None
    for row in dating.settling(iter(rows)):
        if row.layout is not layout:
            layout = row.layout
            _note(row, origin)
        try:
            sentences = _sentences(row, origin, dating)
        except ValueError as error:
            origin.broken(row.line, str(error))
        else:
            origin.is_sound = True
            yield from sentences


def field_value(cell: str) -> str:
    return plain_value(tidy(cell))


class Dating:
    """The dates of one file, which all put the day and the month in one order."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._order = origin.options.date_order

    def settling(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The same rows. At the first date that could be read both ways, it looks ahead for one that can't."""
        for row in rows:
            ahead, size = deque([row]), 0
            if is_open := dates.is_ambiguous(_date_cell(row)) and not self._order:
                for later in rows:
                    ahead.append(later)
                    size += sum(map(len, later.cells)) + 50 * len(later.cells)
                    self._order = dates.order_shown(_date_cell(later))
                    if self._order or size > _AHEAD_CHARACTERS:
                        break
            self._order = self._order or dates.order_shown(_date_cell(row))
            yield from ahead
            if is_open or self._order:
                break
        yield from rows

    def date(self, cell: str, line: int) -> str:
        """Empty, and counted, where the cell can't be read."""
        origin = self._origin
        if not cell or is_placeholder(cell):
            return ""
        try:
            return dates.iso_date(cell, self._order)
        except dates.AmbiguousDateError:
            if origin.asks_date or "date" in origin.columns:
                cause = "the day and the month can't be told apart. Add --date-order dmy or --date-order mdy."
                raise InputError.at(origin.name, line, cause) from None
            origin.notes.ambiguous_dates += 1
        except ValueError:
            origin.notes.unread_dates += 1
        return ""


def _date_cell(row: Row) -> str:
    place = row.layout.places.get("date")
    return "" if place is None else row.cells[place].strip()


def _sentences(row: Row, origin: Origin, dating: Dating) -> Iterable[Sentence]:
    layout, cells, left_out = row.layout, row.cells, origin.notes.left_out
    if layout.is_export and layout.bare_na:
        cells = [unguarded(cell) for cell in cells]
    if filters := origin.options.filters:
        values = {name: field_value(cells[place]) for name, place in layout.fields.items()}
        for name, value in values.items():
            origin.saw(name, value)
        filters = tuple(each for each in filters if each.admits_values(values.get))
    date = dating.date(_date_cell(row), row.line) if filters or not origin.options.filters else ""
    if origin.options.filters and not any(each.admits_date(date) for each in filters):
        left_out[FILTERED] += 1
        return ()
    of = {role: cells[place] for role, place in layout.places.items()}
    id, comment_id = whole_number(of.get("id", "")), whole_number(of.get("comment id", "").strip())
    kept = tuple((name, _field(name, cells[place])) for name, place in layout.kept.items())
    writing = tidy(comment_id or id)
    details = Details(
        writing * (len(writing) <= NAME_CHARACTERS), date, _field("group", of.get("group", "")), kept
    )
    text, writer = of.get("text", ""), tidy(whole_number(of.get("writer", "")))
    if "docno" in of:
        return [
            ready_sentence(origin, of["docno"], text, of.get("pre", ""), of.get("post", ""), writer, details)
        ]
    if of.get("retweet id"):
        left_out["retweet"] += 1
        return ()
    if (
        is_placeholder(writer)
        and not (layout.bare_na and writer == "NA")
        and writer not in origin.options.barred
    ):
        writer = ""
    # Reddit's exports have comments in `body` and posts in `selftext`, both under the post's title.
    is_comment = comment_id or (text and "selftext" in of)
    title = "" if is_comment and "title" not in origin.columns else of.get("title", "")
    text = text or ("" if comment_id else of.get("selftext", ""))
    if layout.is_twarc:
        text = text.replace("\\n", "\n")
    sentences = sentences_of(origin, writer or origin.writer, text, title, id, details)
    if not writer and "writer" in of and sentences and sentences[0].text:
        origin.notes.unnamed_rows += 1
    return with_context(sentences)


def _field(name: str, cell: str) -> str:
    if len(cell) > FIELD_CHARACTERS:
        raise ValueError(
            f"the {name} is longer than the limit of {FIELD_CHARACTERS:,} characters for a field."
        )
    return cell and field_value(cell)


def _note_first(rows: Iterable[Row], origin: Origin) -> None:
    """JSON's objects need not all have the same keys."""
    unseen, layout = {*origin.asked, *origin.options.keep}, None
    for row in islice(rows, PATIENCE + 2):
        origin.is_sound = True
        if row.layout is not layout:
            layout = row.layout
            _note(row, origin)
            unseen -= {*layout.fields, *layout.kept, *layout.places}
        if not layout.may_change or not (unseen or (origin.asks_date and "date" not in layout.places)):
            return


def _note(row: Row, origin: Origin) -> None:
    names, places, advice = row.layout.names, row.layout.places, []
    if "writer" not in places and "docno" not in places:
        advice.append(
            "No column is the writer, so the file's name is, and `forget` can't erase one person. "
            "Name the column with --column writer=NAME."
        )
    if "docno" not in places and "id" in places and _SENTENCE_ID.fullmatch(row.cells[places["id"]]):
        advice.append(
            "The ids look like those of ready-cut sentences, but new ones are made. "
            f"To keep them, add --column docno={names[places['id']]}."
        )
    roles = tuple((role, tidy(names[place])) for role, place in places.items())
    reading, used = Reading(roles, tuple(row.layout.kept), tuple(advice)), row.layout.used()
    sighting = origin.notes.layouts.setdefault(reading, Sighting(origin.name))
    sighting.add_unused([tidy(name)[:80] for place, name in enumerate(names) if name and place not in used])
