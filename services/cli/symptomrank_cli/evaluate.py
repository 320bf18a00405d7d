"""`symptomrank evaluate`. It needs no data folder, and makes none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symptomrank.errors import InputError, SymptomRankError
from symptomrank.phrases import printable
from symptomrank_cli.console import say
from symptomrank_cli.reports import FormFlag, JsonFlag, PerSymptomFlag, chosen_form, print_report

if TYPE_CHECKING:
    from symptomrank.formats.runs import Run
    from symptomrank.records import Sentence


def evaluate(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments, in TREC's or eRisk's format.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="TREC run files.")],
    also: Annotated[
        Path | None, typer.Option(metavar="QRELS", help="Second judgments, such as the unanimous ones.")
    ] = None,
    form: FormFlag = None,
    as_json: JsonFlag = False,
    per_symptom: PerSymptomFlag = False,
    misses: Annotated[
        bool, typer.Option("--misses", help="List each run's missed and wrong sentences.")
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plot AP by symptom, and precision by recall: .png, .svg or .pdf."),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Where --misses finds the text. [default: symptomrank-data]"),
    ] = None,
) -> None:
    """Score runs against judgments: AP, R-Prec, P@10 and nDCG@1000, with paired significance tests."""
    from symptomrank import evaluation
    from symptomrank.formats.qrels import read_qrels

    form = chosen_form(form, as_json)
    if misses and form == "latex":
        raise InputError("--misses has no LaTeX form. Use --format table, csv or json.")
    judgments, named = read_qrels(qrels), _read_runs(runs)
    report = evaluation.evaluate(judgments, named, also=read_qrels(also) if also else None)
    if also and report.also:
        names = (qrels, also) if qrels.name == also.name else (qrels.name, also.name)
        first, second = (printable(str(name)) for name in names)
        report = replace(report, judgments=first, also=replace(report.also, judgments=second))
    if plot:
        from symptomrank.evaluation.plots import save_plot

        save_plot(report, plot)
    found = None
    if misses:
        ids = {miss.id for run in named for miss in evaluation.misses(judgments, run)}
        sentences = _sentences(data, sorted(ids))
        found = {run.name: evaluation.misses(judgments, run, lambda _: sentences) for run in named}
    print_report(report, form, per_symptom, found)


def _read_runs(files: Sequence[Path]) -> list["Run"]:
    from symptomrank.formats.runs import read_run

    read = {file: read_run(file) for file in files}
    uses = Counter(run.name for run in read.values())
    # Two files from one method carry the same tag, and then go by their paths.
    return [
        run if uses[run.name] == 1 else replace(run, name=printable(str(file))) for file, run in read.items()
    ]


def _sentences(data: str | None, ids: list[str]) -> Sequence["Sentence"]:
    """Ids and ranks are of use by themselves, so a folder that can't give the text is no error."""
    from symptomrank.workspace import Workspace

    try:
        with Workspace(data=data) as workspace:
            sentences = workspace.sentences(ids) if workspace.status().sentences else []
    except SymptomRankError as error:
        say(f"The sentences' text is left out. {error}")
        return []
    if ids and not sentences:
        say("To see the sentences' text, name the folder in which they are indexed: --data FOLDER.")
    return sentences
