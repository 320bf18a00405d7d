"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"[\s']*[=+@-]")


def format_csv(header: Sequence[str], rows: Iterable[Iterable[object]], quote_all_text: bool = True) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerow(map(_guarded, header))
    writer = csv.writer(
        out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC if quote_all_text else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_guarded, row) for row in rows)
    return out.getvalue()


def unguarded(cell: str) -> str:
    """The text that `format_csv` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: object) -> object:
    """An apostrophe keeps a cell from being run as a formula."""
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
