"""What qrels and runs have in common: rows about a symptom and a sentence, with or without a header."""

import re
from collections.abc import Iterator, Mapping, Sequence

from symptomrank.errors import InputError
from symptomrank.formats.source import Source
from symptomrank.formats.spreadsheet import unguarded
from symptomrank.formats.tables import Layout, Roles, Table, named_cells

_USUAL_NAMES = {
    "symptom": ["query", "query_id", "qid", "symptom", "symptom_id", "topic", "topic_id"],
    "id": ["doc_id", "docno", "sentence_id", "id", "doc"],
}
_SYMPTOM = re.compile(r"([0-9]{1,9})(?:\.0+)?")
_ID = re.compile(r"[^\s\x00-\x1f]+")
_SEPARATOR = re.compile(r"\s*[^\s,;|]*\s*([,;|]?)")
_ERISK_ID = re.compile(r"\S+_[0-9]+_[0-9]+")
_LABEL = re.compile(r"[0-9.-]+|true|false|yes|no", re.IGNORECASE)


def topic_rows(
    source: Source, value: str, usual: Mapping[str, Sequence[str]], forms: Sequence[str]
) -> Iterator[tuple[int, int, str, dict[str, str]]]:
    """Each row's line, symptom, sentence id and cells. `forms` are the orders of columns that need no header."""
    table = Table(source)
    header = table.header(Roles({**_USUAL_NAMES, **usual}, {}), {"symptom", "id", value}, ",;\t| ")
    first_row = next((line for line in table.top if _is_data(line[1])), None)
    if header and not (first_row and first_row[0] < header.line):
        layout = header
    elif first_row:
        layout = _by_position(source, *first_row, forms)
    else:
        raise InputError(f"{source.name} has no rows of the form: {' or: '.join(forms)}.")
    for number, row in table.rows(layout):
        symptom, id = _SYMPTOM.fullmatch(row["symptom"].strip()), unguarded(row["id"].strip())
        if not symptom:
            raise source.error(number, "the symptom is not a whole number.")
        if not _ID.fullmatch(id):
            raise source.error(number, "the sentence id is empty, or holds white space.")
        yield number, int(symptom[1]), id, row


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


def _by_position(source: Source, number: int, line: str, forms: Sequence[str]) -> Layout:
    separator, cells = _cells(line)
    for roles in map(str.split, forms):
        if len(roles) == len(cells):
            return Layout(number, separator, {role: place for place, role in enumerate(roles)}, len(roles))
    raise source.error(number, f"the row has {len(cells)} cells. Expected: {' or: '.join(forms)}.")
