"""The commands that change the corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symptomrank.errors import InputError, UnavailableError
from symptomrank.phrases import counted
from symptomrank_cli.console import progress, say
from symptomrank_cli.filter_flags import SinceFlag, UntilFlag, WhereFlag
from symptomrank_cli.flags import with_settings
from symptomrank_cli.reading_report import print_notes, print_samples
from symptomrank_cli.status import gone_files

if TYPE_CHECKING:
    from symptomrank.ledger.status import Status
    from symptomrank.settings import Settings
    from symptomrank_indexer import Report

ColumnFlags = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="A column with an unusual name, such as text=message, or by position if there is no header: text=1.",
    ),
]


def columns_of(flags: list[str] | None) -> dict[str, str] | None:
    pairs = [flag.partition("=") for flag in flags or ()]
    if not all(role and equals for role, equals, _ in pairs):
        raise InputError("--column takes ROLE=NAME, such as --column text=message.")
    return {role.strip().lower(): name for role, _, name in pairs} or None


@with_settings("precision", "model", "language")
def index(
    settings: "Settings",
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH...", readable=False)] = None,
    preprocess: Annotated[
        bool, typer.Option("--preprocess", help="Keep config2's vectors too, from now on.")
    ] = False,
    schedule: Annotated[
        str | None, typer.Option(metavar="CRON", help="Run now, then on this schedule.")
    ] = None,
    column: ColumnFlags = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Store this column too, to filter by and export."),
    ] = None,
    where: WhereFlag = None,
    since: SinceFlag = None,
    until: UntilFlag = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        typer.Option(help="For dates such as 01/02/2024. [default: as other dates show]"),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files would be read, and store nothing.")
    ] = False,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Embed on this Ray cluster.")] = None,
    triage: Annotated[
        bool | None, typer.Option(help="Embed the likely hits first. [default: on a large corpus]")
    ] = None,
) -> None:
    """Add what is new or changed in files, folders and archives."""
    import symptomrank_indexer as indexer
    from symptomrank.workspace import Workspace

    if not paths and not preprocess:
        raise InputError("Name the files, folders or archives to index.")

    def run() -> "Report":
        with Workspace(settings) as workspace, progress() as show:
            report = indexer.index(
                workspace,
                paths or (),
                preprocess=preprocess,
                columns=columns_of(column),
                keep=keep or (),
                where=where,
                since=since,
                until=until,
                date_order=date_order,
                dry_run=dry_run,
                ray=ray,
                triage=triage,
                progress=show,
            )
            status = workspace.status()
        print_report(report, None if dry_run else status)
        return report

    if schedule is None or dry_run:
        raise typer.Exit(1 if run().errors else 0)
    for _ in indexer.ticks(schedule):
        try:
            run()
        except (UnavailableError, OSError) as error:
            say(f"Error: {error} The next run tries again.")


def print_report(report: "Report", status: "Status | None") -> None:
    """A dry run has no status."""
    reading, failed = report.all_notes(), len(report.errors.keys() - report.read_anyway)
    print_notes(reading)
    print_samples(report.samples)
    for error in dict.fromkeys([*report.errors.values(), *reading.faults]):
        say(f"Error: {error}")
    for path in report.put_off:
        say(f"{path} may still be being written. Its whole records are in, and the next run takes the rest.")
    if report.unlisted:
        say(
            f"The ledger is older than the store. Dropped {counted(report.unlisted, 'sentence')} that it does not list."
        )
    notes = {
        f"Removed {counted(report.removed, 'sentence')}.": report.removed,
        f"{counted(report.unchanged_files, 'file')} had not changed.": report.unchanged_files,
        f"Skipped {counted(report.empty, 'empty sentence')}.": report.empty,
        f"Skipped {counted(report.forgotten, 'sentence')} of forgotten writers.": report.forgotten,
        f"Skipped {counted(report.skipped_files, 'file')}, hidden or of an unknown suffix.": report.skipped_files,
        f"Skipped {counted(report.removed_files, 'file')} that `remove` dropped.": report.removed_files,
        f"The filter drops nothing of {counted(report.whole_files, 'file')} indexed whole before. "
        "To start again, run `symptomrank remove PATH`.": report.whole_files,
        f"{counted(failed, 'file')} failed{', and will be tried again' * bool(status)}.": failed,
    }
    added = f"{counted(report.added, 'sentence')} from {counted(report.files, 'file')}"
    said = "".join(f"{note} " for note, applies in notes.items() if applies)
    if status is None:
        say(f"Read {added}. {said}Nothing was stored.")
        return
    say(f"Added {added} in {report.seconds:.1f} s. {said}The index holds {status.sentences:,}.")
    if status.gone_files:
        say(f"Gone: {gone_files(status)} The first is {status.gone[0]}.")
    if status.unfinished_files and not report.put_off:
        say(
            f"The index is unfinished, since {status.unfinished_files[0]} is not read to its end. "
            "Index it again, or drop it with `symptomrank remove PATH`."
        )


@with_settings()
def remove(
    settings: "Settings",
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH...", readable=False)] = None,
    gone: Annotated[
        bool, typer.Option("--gone", help="Every file that the last `index` did not find.")
    ] = False,
) -> None:
    """Drop the sentences of files or folders from the index. The files themselves are untouched."""
    import symptomrank_indexer as indexer
    from symptomrank.workspace import Workspace

    with Workspace(settings) as workspace, progress() as show:
        files, sentences = indexer.remove(workspace, paths or (), show, gone=gone)
        held = workspace.status().sentences
    say(f"Removed {counted(sentences, 'sentence')} of {counted(files, 'file')}. The index holds {held:,}.")


@with_settings()
def forget(settings: "Settings", writer: Annotated[str, typer.Argument(metavar="WRITER")]) -> None:
    """Erase a writer, for good."""
    import symptomrank_indexer as indexer
    from symptomrank.workspace import Workspace

    with Workspace(settings) as workspace, progress() as show:
        sentences, judgments = indexer.forget(workspace, writer, show)
        namesakes = indexer.namesakes(workspace, writer)
    if sentences or judgments:
        say(f"Erased {counted(sentences, 'sentence')} and {counted(judgments, 'judgment')}.")
    else:
        say(f"{settings.data} holds no sentence or judgment by {writer}: they are erased already.")
    say(
        f"{writer} will never be indexed here again. Your own corpus files, exports and backups are untouched."
    )
    if namesakes:
        say(f"Still indexed, under a like name: {', '.join(namesakes)}. If that is them, forget it too.")


@with_settings()
def optimize(settings: "Settings") -> None:
    """Make searches faster: build the HNSW graph, or a large index's codes."""
    import symptomrank_indexer as indexer
    from symptomrank.workspace import Workspace

    with Workspace(settings) as workspace, progress() as show:
        indexer.optimize(workspace, show)
    say("The index is optimized. `--exact` still compares with every sentence.")
