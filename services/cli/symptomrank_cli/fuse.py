"""`symptomrank fuse`. It opens no data folder."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from symptomrank.phrases import counted
from symptomrank_cli.console import say


def fuse(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="TREC run files.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A TREC run, or a table if it ends in .csv.")],
    how: Annotated[
        Literal["rrf", "sum"], typer.Option(help="Add up reciprocal ranks, or scores scaled from 0 to 1.")
    ] = "rrf",
    weight: Annotated[
        list[float] | None, typer.Option(metavar="W", help="Once for each run, in their order. [default: 1]")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="For each symptom. [default: 1000, or the longest list]")
    ] = None,
    tag: Annotated[str, typer.Option(help="The name in the run's last column.")] = "fused",
    allow_incomplete: Annotated[
        bool, typer.Option("--allow-incomplete", help="Also take runs of an unfinished index.")
    ] = False,
) -> None:
    """Make one run from several."""
    from symptomrank.evaluation import fusion
    from symptomrank.formats.destination import check_destination
    from symptomrank.formats.run_lines import check_tag
    from symptomrank.formats.runs import read_run

    check_tag(tag)
    check_destination(out)
    fused = fusion.fuse(map(read_run, runs), how, weight, tag, limit)
    fused.save(out, allow_incomplete)
    hits = sum(map(len, fused.scores.values()))
    say(f"Wrote {counted(hits, 'hit')} for {counted(len(fused.scores), 'symptom')} to {out}.")
