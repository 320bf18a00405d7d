"""The `learn` and `unlearn` commands."""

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


@with_settings("precision", "model", "language")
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
        bool, typer.Option("--fine-tune", help="Also fine-tune the larger encoder, for `ensemble`.")
    ] = False,
    unanimous: Annotated[
        Path | None,
        typer.Option(
            metavar="QRELS", help="The same sentences by unanimity. Those relevant here weigh more."
        ),
    ] = None,
    column: ColumnFlags = None,
) -> None:
    """Add judgments, and refit. Their sentences don't join the searched corpus."""
    from symptomrank.workspace import Workspace

    if unanimous and not qrels:
        raise InputError("--unanimous goes with the majority judgments. Name their file too.")
    with Workspace(settings) as workspace, progress() as show:
        if qrels:
            learned = workspace.learn(
                qrels, paths or (), fine_tune, show, columns_of(column), unanimous=unanimous
            )
            say(
                f"Learned from {counted(learned.judgments, 'judgment')}, {learned.relevant:,} of them relevant."
            )
            if unanimous:
                say(f"Of those, {learned.relevant - learned.disputed:,} are unanimous, and weigh more.")
            if learned.relabelled:
                say(f"They overrule {counted(learned.relabelled, 'earlier label')}.")
            if learned.held_out:
                say(
                    f"Left out {counted(learned.held_out, 'judgment')} on sentences that were judged for evaluation."
                )
            if missing := learned.missing:
                say(f"Left out {counted(len(missing), 'judged id')} with no text, such as {missing[0]}.")
            return
        status = workspace.status()
        if not status.judgments and not status.verdicts:
            raise InputError("There are no judgments or verdicts to learn from. Name a qrels file.")
        workspace.refit()
        if fine_tune:
            workspace.fine_tune(progress=show)
        say(f"Learned from {counted(workspace.status().judgments, 'judgment')}.")


@with_settings()
def unlearn(settings: "Settings", qrels: Annotated[Path, typer.Argument(metavar="QRELS")]) -> None:
    """Take back the judgments that `learn` took from a file, and refit."""
    from symptomrank.workspace import Workspace

    with Workspace(settings) as workspace:
        dropped = workspace.unlearn(qrels)
        say(
            f"Took back {counted(dropped, 'judgment')}. The training set has {workspace.status().judgments:,}."
        )
        if any(each.name == "tuned" and not each.lacks for each in workspace.methods()):
            say(
                "The fine-tuned model keeps what it learned, until `symptomrank learn --fine-tune` replaces it."
            )
