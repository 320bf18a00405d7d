"""`symptomrank evaluate`. It opens no data folder."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from symptomrank.evaluation import Report


def evaluate(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments, in TREC's or eRisk's format.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="TREC run files.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, unrounded.")] = False,
    per_symptom: Annotated[bool, typer.Option("--per-symptom", help="Add each symptom's figures.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plot AP by symptom, and precision by recall: .png, .svg or .pdf."),
    ] = None,
) -> None:
    """Score runs against judgments: AP, R-Prec, P@10 and nDCG@1000, with paired significance tests."""
    from symptomrank import evaluation
    from symptomrank.evaluation.leakage import read_trained_on
    from symptomrank.formats.qrels import read_qrels
    from symptomrank.formats.runs import Run, read_run

    judgments = read_qrels(qrels)
    read = {file: read_run(file) for file in runs}
    uses = Counter(run.name for run in read.values())
    # Two files from one method carry the same tag, and then go by their paths.
    names = {file: run.name if uses[run.name] == 1 else str(file) for file, run in read.items()}
    report = evaluation.evaluate(
        judgments,
        [Run(names[file], run.scores) for file, run in read.items()],
        {name: read_trained_on(file) for file, name in names.items()},
    )
    if plot:
        from symptomrank.evaluation.plots import save_plot

        save_plot(report, plot)
    if as_json:
        typer.echo(json.dumps(report.document(per_symptom), indent=2))
    else:
        _print_tables(report, per_symptom)
    for warning in report.warnings:
        typer.echo(f"Warning: {warning}", err=True)


def _print_tables(report: "Report", per_symptom: bool) -> None:
    from symptomrank.evaluation.report import MEASURES, SIGNIFICANCE_LEVEL

    if per_symptom:
        rows = [
            [str(symptom), run, *(f"{figures[symptom][measure]:.4f}" for measure in MEASURES)]
            for symptom in next(iter(report.per_symptom.values()))
            for run, figures in report.per_symptom.items()
        ]
        _print_table(["Symptom", "Run", *MEASURES], rows)
        typer.echo()
    numbers = {run: str(number) for number, run in enumerate(report.overall, 1)}

    def cell(run: str, measure: str) -> str:
        beaten = ",".join(numbers[other] for other in report.beats(run, measure))
        return f"{report.overall[run][measure]:.4f}" + (f" >{beaten}" if beaten else "")

    rows = [[numbers[run], run, *(cell(run, measure) for measure in MEASURES)] for run in report.overall]
    _print_table(["#", "Run", *MEASURES], rows)
    if any(report.p_values.values()):
        typer.echo(
            f"\n>N: better than run N (paired t-test, two-sided, uncorrected, p < {SIGNIFICANCE_LEVEL})."
        )


def _print_table(header: list[str], rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    # Wider than any terminal, since Rich would cut figures short to fit one.
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(table)
