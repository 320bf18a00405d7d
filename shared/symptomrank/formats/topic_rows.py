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
_DATA_CELL = re.compile(r"[-+]?[0-9][0-9.e+-]*|true|false|q0|[^_]*_[^_]*_[0-9]+", re.IGNORECASE)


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
    matches = sum(1 for cell in cells if _DATA_CELL.fullmatch(cell))
    return not line.startswith("#") and matches >= 2 and 2 * matches >= len(cells)


def _by_position(source: Source, number: int, line: str, forms: Sequence[str]) -> Layout:
    separator, cells = _cells(line)
    for roles in map(str.split, forms):
        if len(roles) == len(cells):
            return Layout(number, separator, {role: [place] for place, role in enumerate(roles)}, len(roles))
    raise source.error(number, f"the row has {len(cells)} cells. Expected: {' or: '.join(forms)}.")
