"""An evaluation's report, on stdout."""

import json
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symptomrank.errors import InputError
from symptomrank.formats.text_table import Rows, format_table
from symptomrank.phrases import printable
from symptomrank_cli.console import say

if TYPE_CHECKING:
    from symptomrank.evaluation import Miss, Report

Form = Literal["table", "latex", "csv", "json"]
FormFlag = Annotated[Form | None, typer.Option("--format", help="[default: table]")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Short for --format json.")]
PerSymptomFlag = Annotated[bool, typer.Option("--per-symptom", help="Add each symptom's figures.")]

_MISSES_SHOWN = 10
_CHARACTERS_SHOWN = 200


def chosen_form(form: Form | None, as_json: bool) -> Form:
    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} ask for different things. Give one of them.")
    return "json" if as_json else form or "table"


def print_report(
    report: "Report",
    form: Form,
    per_symptom: bool = False,
    misses: Mapping[str, Sequence["Miss"]] | None = None,
) -> None:
    """Its warnings go to stderr. `misses` is by run name; a CSV is one table, and then holds only them."""
    from symptomrank.evaluation import Miss, tables
    from symptomrank.formats.spreadsheet import format_csv

    if form == "json":
        document = report.document(per_symptom)
        for run, found in (misses or {}).items():
            document[run]["misses"] = [miss._asdict() for miss in found]
        typer.echo(json.dumps(document, indent=2))
    elif form == "latex":
        typer.echo(tables.as_latex(report, per_symptom).encode(), nl=False)
    elif form == "csv" and misses:
        rows = ((run, *miss) for run, found in misses.items() for miss in found)
        typer.echo(format_csv(("run", *Miss._fields), rows).encode(), nl=False)
    elif form == "csv":
        typer.echo(tables.as_csv(report, per_symptom).encode(), nl=False)
    else:
        for run, found in (misses or {}).items():
            _print_misses(run, found)
        if per_symptom:
            print_table(tables.symptom_rows(report))
            typer.echo()
        typer.echo(report.table())
    for warning in report.warnings:
        say(f"Warning: {warning}")


def print_table(rows: Rows) -> None:
    typer.echo(format_table(rows))


def _print_misses(run: str, misses: Sequence["Miss"]) -> None:
    if not misses:
        typer.echo(f"{printable(run)} has every relevant sentence at the top of its list.\n")
        return
    rows = [["Symptom", "Kind", "Rank", "Id", "Sentence" * any(miss.text for miss in misses)]]
    for (symptom, kind), group in groupby(misses, lambda miss: (miss.symptom, miss.kind)):
        found = list(group)
        for _, _, rank, id, text in found[:_MISSES_SHOWN]:
            shown = text[:_CHARACTERS_SHOWN] + "..." * (len(text) > _CHARACTERS_SHOWN) if text else ""
            rows.append([str(symptom), kind, str(rank or "none"), id, shown])
        if rest := found[_MISSES_SHOWN:]:
            rows.append([str(symptom), kind, "", f"and {len(rest):,} more", ""])
    typer.echo(
        f"{printable(run)}, cut at each symptom's number of relevant sentences (all rows: --format csv):"
    )
    print_table(rows)
    typer.echo()
