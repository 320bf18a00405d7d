"""What qrels and runs have in common: rows about a symptom and a sentence, with or without a header."""

import re
from collections.abc import Iterator, Mapping, Sequence

from symptomrank.errors import InputError
from symptomrank.formats.source import Source
from symptomrank.formats.spreadsheet import unguarded
from symptomrank.formats.tables import Layout, Roles, Table, named_cells
from symptomrank.phrases import counted

_USUAL_NAMES = {
    "symptom": ["query", "query_id", "qid", "symptom", "symptom_id", "topic", "topic_id"],
    "id": ["doc_id", "docno", "sentence_id", "id", "doc"],
}
_SYMPTOM = re.compile(r"([0-9]{1,9})(?:\.0+)?")
_ID = re.compile(r"[^\s\x00-\x1f]+")
_SEPARATOR = re.compile(r"\s*[^\s,;|]*\s*([,;|]?)")
_ERISK_ID = re.compile(r"\S+_[0-9]+_[0-9]+")
_LABEL = re.compile(r"[0-9.-]+|true|false|yes|no", re.IGNORECASE)
_SKIPPED = re.compile(r"\s*(?:$|#(?!N/A|[A-Z/0]+[!?]|\t))")
"""A blank line or a comment. A spreadsheet's #N/A is a faulty row, and a lone # in a table heads its row numbers."""
_RUN_CELLS = 6

_Rows = Iterator[tuple[int, dict[str, str]]]


def topic_rows(
    source: Source,
    value: str,
    usual: Mapping[str, Sequence[str]],
    forms: Sequence[str],
    open_ended: bool = False,
) -> Iterator[tuple[int, int, str, dict[str, str]]]:
    """Each row's line, symptom, sentence id and cells. `forms` are the orders of columns that need no header.

    With `open_ended`, a TREC line may have further words after its last column.
    """
    first = next((line for line in source.head.split("\n") if not _SKIPPED.match(line)), "")
    if _cells(first)[0] == " " and _is_data(first):
        rows = _trec_rows(source, forms, open_ended)
    else:
        rows = _table_rows(source, value, usual, forms)
    for number, row in rows:
        symptom, id = _SYMPTOM.fullmatch(row["symptom"].strip()), unguarded(row["id"].strip())
        if not symptom:
            raise source.error(number, "the symptom is not a whole number.")
        if not _ID.fullmatch(id):
            raise source.error(number, "the sentence id is empty, or holds white space.")
        yield number, int(symptom[1]), id, row


def _trec_rows(source: Source, forms: Sequence[str], open_ended: bool) -> _Rows:
    """As trec_eval reads them."""
    roles: list[str] = []
    for number, line in source.lines():
        if _SKIPPED.match(line):
            continue
        cells = line.split()
        # A second Q0 is a second row, from files that were joined without a line end.
        if open_ended and "Q0" not in cells[_RUN_CELLS:]:
            del cells[_RUN_CELLS:]
        roles = roles or _roles(source, number, len(cells), forms)
        if len(cells) != len(roles):
            raise source.error(
                number, f"the row has {counted(len(cells), 'cell')}. Expected: {' '.join(roles)}."
            )
        yield number, dict(zip(roles, cells, strict=True))


def _table_rows(
    source: Source, value: str, usual: Mapping[str, Sequence[str]], forms: Sequence[str]
) -> _Rows:
    table = Table(source)
    header = table.header(Roles({**_USUAL_NAMES, **usual}, {}), {"symptom", "id", value}, ",;\t| ")
    first_row = next((line for line in table.top if _is_data(line[1])), None)
    if header and not (first_row and first_row[0] < header.line):
        return table.rows(header)
    if not first_row:
        raise InputError(f"{source.name} has no rows of the form: {' or: '.join(forms)}.")
    number, (separator, cells) = first_row[0], _cells(first_row[1])
    places = {role: place for place, role in enumerate(_roles(source, number, len(cells), forms))}
    return table.rows(Layout(number, separator, places, len(cells)))


def _cells(line: str) -> tuple[str, list[str]]:
    found = _SEPARATOR.match(line)
    separator = (found and found[1]) or ("\t" if '\t"' in line else " ")
    return separator, named_cells(line, separator)


def _is_data(line: str) -> bool:
    """Whether a line above the rows is one of them, even a faulty one, and not a title to pass over."""
    cells = _cells(line)[1]
    if len(cells) < 3 or line.startswith("# "):
        return False
    if cells[1].upper() in ("0", "Q0") or any(map(_ERISK_ID.fullmatch, cells[1:])):
        return True
    # A title may begin with a year, but its second word is seldom a number, or followed by a label.
    return cells[0].isdecimal() and bool(_LABEL.fullmatch(cells[1]) or _LABEL.fullmatch(cells[2]))


def _roles(source: Source, number: int, cells: int, forms: Sequence[str]) -> list[str]:
    for roles in map(str.split, forms):
        if len(roles) == cells:
            return roles
    raise source.error(number, f"the row has {cells} cells. Expected: {' or: '.join(forms)}.")
