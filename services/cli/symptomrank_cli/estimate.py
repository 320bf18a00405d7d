"""`symptomrank estimate`."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symptomrank.phrases import counted, printable
from symptomrank_cli.console import say
from symptomrank_cli.filter_flags import SinceFlag, UntilFlag, WhereFlag
from symptomrank_cli.flags import with_settings
from symptomrank_cli.reports import JsonFlag, chosen_form, print_table

if TYPE_CHECKING:
    from symptomrank.judging.counting.figures import Estimate, Figures
    from symptomrank.settings import Settings


@with_settings()
def estimate(
    settings: "Settings",
    symptom: Annotated[str, typer.Option(metavar="ID", help="An id or a slug.")],
    by: Annotated[
        str | None, typer.Option(metavar="group|month|year|FIELD", help="Add a row for each.")
    ] = None,
    where: WhereFlag = None,
    since: SinceFlag = None,
    until: UntilFlag = None,
    form: Annotated[
        Literal["table", "csv", "json"] | None, typer.Option("--format", help="[default: table]")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """How many sentences are relevant, from a sample that was judged in the workbench's Count queue."""
    from symptomrank.workspace import Workspace

    chosen = chosen_form(form, as_json)
    with Workspace(settings) as workspace:
        found = workspace.judging.counts.estimate(symptom, by, where=where, since=since, until=until)
        name = workspace.questionnaire.find(symptom).name
    if chosen == "json":
        typer.echo(json.dumps(found.document(), indent=2))
    elif chosen == "csv":
        typer.echo(found.csv().encode(), nl=False)
    else:
        _print(name, found)
    for warning in found.warnings:
        say(f"Warning: {warning}")


def _print(name: str, found: "Estimate") -> None:
    from symptomrank.judging.counting.figures import LEAST_WRITERS, MORE_VERDICTS, PER

    def row(part: str, figures: "Figures") -> list[str]:
        cells = [part, f"{figures.sentences:,}", f"{figures.judged:,}"]
        for total, rate in (figures.relevant, figures.relevant_rate), (figures.present, figures.present_rate):
            cells += [total.worded(), rate.worded(PER)] if total and rate else []
        return cells

    header = ["", "Sentences", "Judged", "Relevant", f"Per {PER:,}"]
    header += ["Present", f"Per {PER:,}"] * bool(found.total.present)
    typer.echo(
        printable(", ".join(filter(None, (name, found.filter)))) + ". In brackets: the 95% interval.\n"
    )
    print_table([header, *(row(*each) for each in (*found.parts(), *found.groups.items()))])
    typer.echo()
    if found.withheld_groups:
        typer.echo(
            f"No row of their own: {counted(found.withheld_groups, 'small group')}. "
            f"A figure needs {LEAST_WRITERS} writers."
        )
    if found.model_free and found.total.judged < found.total.sentences:
        typer.echo(f"Without the model of how relevance falls with rank: {found.model_free.worded()}.")
    if found.width_after_100_more is not None:
        typer.echo(
            f"{MORE_VERDICTS} more verdicts would narrow the interval from {found.total.relevant.width:,.0f} "
            f"sentences wide to about {found.width_after_100_more:,.0f}."
        )
