"""The commands that list sentences."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symptomrank.errors import InputError, NotReadyError
from symptomrank.limits import RANKING_DEPTH
from symptomrank.phrases import counted
from symptomrank.ranking.methods import DEFAULT_METHOD, METHODS
from symptomrank_cli.console import progress, say
from symptomrank_cli.flags import with_settings

if TYPE_CHECKING:
    from symptomrank.records import Hit
    from symptomrank.settings import Settings
    from symptomrank.workspace import Workspace

Form = Literal["table", "trec", "csv", "json"]
Exact = Annotated[bool, typer.Option("--exact", help="Search exactly, even where there is a graph.")]

_SUFFIXES: dict[str, Form] = {".run": "trec", ".txt": "trec", ".csv": "csv", ".json": "json"}
_TABLE_ROWS = 10
_TABLE_CHARACTERS = 400


@with_settings()
def rank(
    settings: "Settings",
    method: Annotated[
        str, typer.Option(metavar="M", help=", ".join(m.name for m in METHODS))
    ] = DEFAULT_METHOD,
    symptom: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An id or a slug. [default: all]")
    ] = None,
    exact: Exact = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"Its suffix is one of {' '.join(_SUFFIXES)}")
    ] = None,
    form: Annotated[
        Form | None,
        typer.Option("--format", help="[default: by the suffix; a table on a terminal, else trec]"),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=RANKING_DEPTH, help="For each symptom. [default: 1000; 10 in a table]"),
    ] = None,
    tag: Annotated[
        str | None, typer.Option(help="The name in a run's last column. [default: the method]")
    ] = None,
    allow_incomplete: Annotated[
        bool, typer.Option("--allow-incomplete", help="Write a run even if indexing is unfinished.")
    ] = False,
) -> None:
    """Each symptom's top 1000 sentences."""
    from symptomrank.formats.rankings import format_rankings
    from symptomrank.learning.tuned_model import trained_pairs
    from symptomrank.workspace import Workspace

    form = _form(out, form)
    if tag is not None and tag.split() != [tag]:
        raise InputError("A run's --tag is one word, with no spaces.")
    with Workspace(settings) as workspace, progress() as show:
        if out and out.is_file() and _is_input(out, workspace):
            raise InputError(
                f"{out} holds judgments or a corpus, which a ranking would overwrite. Name another file."
            )
        needs_all = form == "trec" and not allow_incomplete
        status = workspace.status()
        if needs_all and status.sentences and not status.complete:
            raise _unfinished(status.coverage)
        rankings = workspace.rank_all(method, exact, show, symptom)
        trained_on = trained_pairs(workspace.folder) if out and form == "trec" else set()
    if not rankings[0].complete:
        if needs_all:
            raise _unfinished(rankings[0].coverage)
        say(f"Indexing is unfinished: this covers about {rankings[0].coverage:.0%} of the corpus.")
    if form == "table":
        for each in rankings:
            _print_table(
                f"{each.symptom.id}. {each.symptom.name} ({each.method})", each.hits[: limit or _TABLE_ROWS]
            )
        return
    rankings = [replace(each, hits=each.hits[:limit]) for each in rankings]
    tagged = [replace(each, method=tag) for each in rankings] if tag and form == "trec" else rankings
    text = format_rankings(tagged, form)
    if not out:
        sys.stdout.buffer.write(text.encode())
        return
    out.write_bytes(text.encode())
    if form == "trec" and out.is_file():
        from symptomrank.evaluation.leakage import write_provenance

        write_provenance(out, rankings, trained_on)
    hits = sum(len(each.hits) for each in rankings)
    say(f"Wrote {counted(hits, 'hit')} for {counted(len(rankings), 'symptom')} to {out}.")


@with_settings()
def search(
    settings: "Settings",
    text: Annotated[list[str], typer.Argument(metavar="TEXT")],
    limit: Annotated[int, typer.Option(min=1, max=RANKING_DEPTH)] = 20,
    exact: Exact = False,
    form: Annotated[Literal["table", "csv", "json"], typer.Option("--format")] = "table",
) -> None:
    """The sentences nearest to a free text."""
    from symptomrank.formats.rankings import format_hits
    from symptomrank.workspace import Workspace

    with Workspace(settings) as workspace:
        hits = workspace.search(" ".join(text), limit, exact)
    if form == "table":
        _print_table("", hits)
    else:
        sys.stdout.buffer.write(format_hits(hits, form).encode())


def _form(out: Path | None, form: Form | None) -> Form:
    """Checked before ranking, which can take minutes or cost money."""
    if not out:
        return form or ("table" if sys.stdout.isatty() else "trec")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Can't write {out}: name a file in a folder that exists.")
    form = form or _SUFFIXES.get(out.suffix.lower())
    if form is None or form == "table":
        raise InputError(f"Can't tell how to write {out}. End it in one of: {' '.join(_SUFFIXES)}")
    return form


def _is_input(file: Path, workspace: "Workspace") -> bool:
    from symptomrank.formats.qrels import read_qrels
    from symptomrank_indexer import is_indexed

    with suppress(InputError):
        if read_qrels(file):
            return True
    return is_indexed(workspace.folder, file)


def _unfinished(coverage: float) -> NotReadyError:
    return NotReadyError(
        f"Indexing is unfinished (about {coverage:.0%}), so a run would miss sentences. Let `symptomrank index` "
        "finish, or run it again on the same paths; or pass --allow-incomplete."
    )


def _print_table(title: str, hits: Sequence["Hit"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = Column("Rank", justify="right"), Column("Score", justify="right"), Column("Id", overflow="fold")
    table = Table(*columns, "Sentence", title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for rank, score, sentence, _ in hits:
        shown = sentence.text[:_TABLE_CHARACTERS] + "..." * (len(sentence.text) > _TABLE_CHARACTERS)
        table.add_row(str(rank), f"{score:.3f}", Text(sentence.id), Text(shown))
    Console(width=None if sys.stdout.isatty() else 2 * _TABLE_CHARACTERS).print(table)
