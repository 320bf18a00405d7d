"""The columns of our CSV exports."""

import csv
from collections.abc import Iterable

from symptomrank.formats.spreadsheet import unguarded

RANKING_FIELDS = ("symptom", "method")
SCORE_FIELDS = ("rank", "id", "score")
HIT_FIELDS = (*SCORE_FIELDS, "text", "pre", "post")
COMPLETE_FIELD = "index_complete"
"""A last column of `False`, only in an export of an unfinished index. It survives a pipe and a spreadsheet."""


def is_export_header(line: str, kept: Iterable[str] = ()) -> bool:
    """Not if a column was added, since that is how people judge in a spreadsheet."""
    names = set(map(unguarded, next(csv.reader(line.splitlines()), [])))
    return set(SCORE_FIELDS) <= names <= {*RANKING_FIELDS, *HIT_FIELDS, COMPLETE_FIELD, *kept}
