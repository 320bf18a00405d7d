"""The columns of our exports."""

import csv
from collections.abc import Iterable

from symptomrank.formats.spreadsheet import unguarded

RANKING_FIELDS = ("symptom", "method")
SCORE_FIELDS = ("rank", "id", "score")
HIT_FIELDS = (*SCORE_FIELDS, "text", "pre", "post")
SOURCE_FIELDS = ("writer", "writing", "date", "group")
COMPLETE_FIELD = "index_complete"
"""A last column of `False`, only in an export of an unfinished index. It survives a pipe and a spreadsheet."""

_OURS = {*RANKING_FIELDS, *HIT_FIELDS, *SOURCE_FIELDS, COMPLETE_FIELD}


def kept_column(name: str) -> str:
    """Reddit has a `score` of its own."""
    return f"kept_{name}" if name.casefold().removeprefix("kept_") in _OURS else name


def is_export(names: Iterable[str], kept: Iterable[str] = ()) -> bool:
    """Not if a column was added, since that is how people judge in a spreadsheet."""
    return set(SCORE_FIELDS) <= set(names) <= {*_OURS, *map(kept_column, kept)}


def is_export_header(line: str, kept: Iterable[str] = ()) -> bool:
    return is_export(list(map(unguarded, next(csv.reader(line.splitlines()), []))), kept)
