"""Writings in JSON Lines, an object for each."""

import json
from collections.abc import Iterator
from functools import lru_cache

from symptomrank.formats.columns import missing, roles, row_sentences
from symptomrank.formats.source import Source
from symptomrank.formats.tables import Places
from symptomrank.formats.writings import Origin
from symptomrank.records import Sentence

# Numbers stay as they were written: they are ids here, and may be too long for a float.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    places_of = lru_cache(maxsize=16)(roles(origin.columns).places)
    # Any one object may lack a title or a text, but a key that none has is a mistake.
    always, unseen, first = origin.columns.keys() - {"text", "title"}, {"text", *origin.columns}, 0
    for number, line in source.lines():
        if not line.strip():
            continue
        with source.blaming(number):
            record = _object(line)
            places = places_of(tuple(record))
            if absent := always - places.keys():
                raise ValueError(missing(min(absent), origin.columns))
            if "text" not in places and "title" not in places:
                raise ValueError(missing("text", origin.columns))
            yield from row_sentences(_row(list(record.values()), places), origin)
        unseen, first = unseen - places.keys(), first or number
    if unseen and first:
        raise source.error(first, missing(min(unseen), origin.columns))


def _object(line: str) -> dict[str, object]:
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"not JSON, at column {error.pos + 1}. Each line must be one whole object."
        raise ValueError(cause) from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply.") from None
    if not isinstance(record, dict):
        raise ValueError("each line must be one JSON object, in braces.")
    return record


def _row(values: list[object], places: Places) -> dict[str, str]:
    row = {}
    for role, place in places.items():
        value = values[place]
        if value is not None and not isinstance(value, str):
            raise ValueError(
                f"the {role} is not a string or a number. Name another key with --column {role}=NAME."
            )
        row[role] = value or ""
    return row
