"""The `cross-validate` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from symptomrank.methods import DEFAULT_METHOD
from symptomrank_cli.console import progress
from symptomrank_cli.flags import with_settings
from symptomrank_cli.reports import FormFlag, JsonFlag, PerSymptomFlag, chosen_form, print_report

if TYPE_CHECKING:
    from symptomrank.settings import Settings


@with_settings()
def cross_validate(
    settings: "Settings",
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="M", help=f"Repeat it. [default: config1 and {DEFAULT_METHOD}]"),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="How many parts the writers are split into.")] = 5,
    form: FormFlag = None,
    as_json: JsonFlag = False,
    per_symptom: PerSymptomFlag = False,
) -> None:
    """Score methods on the folder's own judgments, each fold by fits that never saw it."""
    from symptomrank.workspace import Workspace

    chosen = chosen_form(form, as_json)
    with Workspace(settings) as workspace, progress() as show:
        report = workspace.cross_validate(method or ["config1", DEFAULT_METHOD], folds, show)
    print_report(report, chosen, per_symptom)
