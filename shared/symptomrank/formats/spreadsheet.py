"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

_Row = TypeVar("_Row")

_BATCH_ROWS = 1000
_FORMULA = re.compile(r"[\s']*[=+@-]")


def format_csv(header: Sequence[str], rows: Iterable[Iterable[object]], quote_all_text: bool = True) -> str:
    return "".join(csv_chunks(header, rows, quote_all_text))


def csv_chunks(
    header: Sequence[str], rows: Iterable[Iterable[object]], quote_all_text: bool = True
) -> Iterator[str]:
    yield _lines([header], quote_all_text=False)
    for batch in batches(rows):
        yield _lines(batch, quote_all_text)


def batches(rows: Iterable[_Row], size: int = _BATCH_ROWS) -> Iterator[list[_Row]]:
    """As many rows as are worth one write."""
    rest = iter(rows)
    return iter(lambda: list(islice(rest, size)), [])


def unguarded(cell: str) -> str:
    """The text that `format_csv` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _lines(rows: Iterable[Iterable[object]], quote_all_text: bool) -> str:
    out = io.StringIO()
    writer = csv.writer(
        out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC if quote_all_text else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_guarded, row) for row in rows)
    return out.getvalue()


def _guarded(cell: object) -> object:
    """An apostrophe keeps a cell from being run as a formula."""
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
