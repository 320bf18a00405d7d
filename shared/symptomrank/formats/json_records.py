"""Writings in JSON: an object on each line, or an array of them."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from symptomrank.errors import CutShortError, InputError
from symptomrank.formats.columns import Layout, layout_of, missing, require, roles
from symptomrank.formats.json_sieve import Sieve
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import PATIENCE, Row, sentences_of_rows
from symptomrank.formats.source import CHUNK_BYTES, NOT_UTF8, Source
from symptomrank.records import Sentence

# Numbers stay as they were written: they are ids here, and may be too long for a float.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_BAD_BYTE = re.compile(r"[\udc80-\udcff]")
_SPREAD = re.compile(r"\s*(?:\[\s*(?:[{\]]|\Z)|\{\s*\n\s*(?:\"|\Z))")
_BETWEEN = re.compile(r"[\s,]*")
_TOO_DEEP = "the JSON is nested too deeply."
_PARENTS = {"author", "user", "speaker", "meta"}
"""Keys that often hold an object, whose own keys are then columns, such as `user.id`."""


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    rows = _Rows(origin)
    records = _values(source) if _SPREAD.match(source.head) else _lines(rows.sieve.sift(source), origin)
    return sentences_of_rows(rows.of(records), origin)


def is_about_something_else(head: bytes) -> bool:
    """One object with no text, such as the settings and counts that tools save beside a corpus."""
    text = head.decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("{") or re.search(r"\}\s*\n\{", text):
        return False
    try:
        return "text" not in roles({}).places(_DECODER.decode(text))
    except (ValueError, RecursionError):
        return len(head) >= CHUNK_BYTES


def _lines(lines: Iterable[tuple[int, str]], origin: Origin) -> Iterator[tuple[int, object]]:
    for number, line in lines:
        if not line.isascii() and _BAD_BYTE.search(line):
            origin.broken(number, NOT_UTF8)
        elif line.strip():
            try:
                record = _DECODER.decode(line)
            except json.JSONDecodeError as error:
                origin.broken(
                    number, f"not JSON, at column {error.pos + 1}. Each line must be one whole object."
                )
            except RecursionError:
                origin.broken(number, _TOO_DEEP)
            else:
                yield number, record


def _values(source: Source) -> Iterator[tuple[int, object]]:
    """The items of an array, or objects that are spread over lines, holding no more than one at a time."""
    rest, line, is_open = "", 1, False
    for chunk in source.chunks:
        if bad := _BAD_BYTE.search(chunk):
            raise source.error(line + (rest + chunk[: bad.start()]).count("\n"), NOT_UTF8)
        text, at, counted = rest + chunk, 0, 0
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            line, counted = line + text.count("\n", counted, at), at
            if text[at] == "[]"[is_open]:
                at, is_open = at + 1, not is_open
                continue
            try:
                record, end = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError as error:  # The next chunk may complete it.
                if not error.msg.startswith("Unterminated") and len(text) - error.pos > 12:
                    cause = "this is not JSON. Mend it, or save one object on each line."
                    raise source.error(line + text.count("\n", at, error.pos), cause) from None
                break
            except RecursionError:
                raise source.error(line, _TOO_DEEP) from None
            source.check_size(line, end - at)
            yield line, record
            at = end
        line, rest = line + text.count("\n", counted, at), text[at:]
        source.check_size(line, len(rest))
    if rest or is_open:
        raise CutShortError.at(source.name, line, "the file is cut short, or is not JSON.")


class _Rows:
    """Objects as rows. Each set of keys is a layout of its own."""

    def __init__(self, origin: Origin) -> None:
        self.sieve = Sieve(origin)
        self._origin = origin
        named = [*origin.columns.values(), *origin.options.keep, *origin.asked]
        self._parents = _PARENTS | {part for name in named for part in name.split(".")[:-1]}
        self._layout = lru_cache(maxsize=512)(self._new_layout)
        self._seen: Layout | None = None
        """Every role and field that any object had."""

    def of(self, records: Iterable[tuple[int, object]]) -> Iterator[Row]:
        first = 0
        for count, (number, record) in enumerate(records):
            try:
                if not isinstance(record, dict):
                    raise ValueError("each line must be one JSON object, in braces.")
                record = self._flat(record)
                layout, used = self._layout(tuple(record))
                row = Row(number, layout, _cells(list(record.values()), layout, used))
            except ValueError as error:
                self._origin.broken(number, str(error))
            else:
                first = first or number
                yield row
            if count == PATIENCE:
                self._require(first)
        self._require(first)

    def _flat(self, record: dict[str, object], depth: int = 3) -> dict[str, object]:
        for key in sorted(self._parents & record.keys()):
            if depth and isinstance(inner := record[key], dict):
                del record[key]
                record |= {f"{key}.{name}": value for name, value in self._flat(inner, depth - 1).items()}
        return record

    def _new_layout(self, names: tuple[str, ...]) -> tuple[Layout, set[int]]:
        origin = self._origin
        layout = layout_of(names, origin)._replace(may_change=True)
        if "text" not in layout.places and "title" not in layout.places:
            raise ValueError(missing("text", origin.columns, names))
        for role in ("writer", "id", "docno"):
            if origin.columns.get(role) and role not in layout.places:
                raise ValueError(missing(role, origin.columns, names))
        seen = self._seen or layout
        self._seen = seen._replace(places=seen.places | layout.places, fields=seen.fields | layout.fields)
        if not origin.options.first_rows:
            self.sieve.learn(layout)
        return layout, layout.used()

    def _require(self, line: int) -> None:
        """Any one object may lack a key, but one that none has is a mistake."""
        if self._seen and line:
            try:
                require(self._seen, self._origin)
            except ValueError as error:
                raise InputError.at(self._origin.name, line, str(error)) from None


def _cells(values: list[object], layout: Layout, used: set[int]) -> list[str]:
    cells = [""] * len(values)
    for place in used:
        value = values[place]
        if isinstance(value, str):
            cells[place] = value
        elif value is not None:
            for role in ("text", "selftext", "title", "writer", "id", "docno", "pre", "post"):
                if layout.places.get(role) == place:
                    raise ValueError(
                        f"the {role} is not a string or a number. Name another key with --column {role}=NAME, "
                        'or, from pandas, save with orient="records".'
                    )
            cells[place] = json.dumps(value, ensure_ascii=False)
    return cells
