"""A table to read in a terminal or a notebook."""

from collections.abc import Sequence

from symptomrank.phrases import printable

Rows = Sequence[Sequence[str]]
"""The first is the header."""


def format_table(rows: Rows) -> str:
    from rich.console import Console
    from rich.table import Table

    table = Table(*map(printable, rows[0]), box=None, pad_edge=False, header_style="")
    for row in rows[1:]:
        table.add_row(*map(printable, row))
    # Wider than any terminal, since Rich would cut figures short to fit one.
    console = Console(markup=False, emoji=False, highlight=False, width=10_000)
    with console.capture() as captured:
        console.print(table)
    return "\n".join(map(str.rstrip, captured.get().splitlines()))
