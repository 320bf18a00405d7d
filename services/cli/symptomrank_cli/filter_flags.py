"""The flags of a filter, the same for every command that takes one."""

from typing import Annotated

import typer

WhereFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--where", metavar="FIELD=VALUE", help='Such as group=insomnia. The same field twice means "or".'
    ),
]
SinceFlag = Annotated[
    str | None,
    typer.Option("--since", metavar="DATE", help="From this year, month or day on, in UTC: 2021-01."),
]
UntilFlag = Annotated[
    str | None, typer.Option("--until", metavar="DATE", help="Up to the end of this year, month or day.")
]
