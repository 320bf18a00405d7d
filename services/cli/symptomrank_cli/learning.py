"""The `learn` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symptomrank.errors import InputError
from symptomrank.phrases import counted
from symptomrank_cli.console import progress, say
from symptomrank_cli.flags import with_settings
from symptomrank_cli.indexing import ColumnFlags, columns_of

if TYPE_CHECKING:
    from symptomrank.settings import Settings


@with_settings("precision", "model")
def learn(
    settings: "Settings",
    qrels: Annotated[
        Path | None, typer.Argument(metavar="QRELS", help="With none, refit from the verdicts.")
    ] = None,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Where the sentences are, if not in the index."),
    ] = None,
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Also train `tuned` and `ensemble`.")
    ] = False,
    column: ColumnFlags = None,
) -> None:
    """Add judgments, and refit. Their sentences don't join the searched corpus."""
    from symptomrank.workspace import Workspace

    with Workspace(settings) as workspace, progress() as show:
        if qrels:
            lesson = workspace.learn(qrels, paths or (), fine_tune, show, columns_of(column))
            say(
                f"Learned from {counted(lesson.judgments, 'judgment')}, {lesson.relevant:,} of them relevant."
            )
            if lesson.relabelled:
                say(f"They overrule {counted(lesson.relabelled, 'earlier label')}.")
            if missing := lesson.missing:
                say(f"Left out {counted(len(missing), 'judged id')} with no text, such as {missing[0]}.")
            return
        status = workspace.status()
        if not status.judgments and not status.verdicts:
            raise InputError("There are no judgments or verdicts to learn from. Name a qrels file.")
        workspace.refit()
        if fine_tune:
            workspace.fine_tune(progress=show)
        say(f"Learned from {counted(workspace.status().judgments, 'judgment')}.")
