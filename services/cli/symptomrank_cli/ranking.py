"""The commands that list sentences."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from warnings import catch_warnings

import typer

from symptomrank.errors import InputError
from symptomrank.limits import RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD, METHODS
from symptomrank.phrases import counted
from symptomrank_cli.console import progress, say
from symptomrank_cli.filter_flags import SinceFlag, UntilFlag, WhereFlag
from symptomrank_cli.flags import with_settings

if TYPE_CHECKING:
    from symptomrank.pipeline.request import Limit
    from symptomrank.records import Hit, Ranking
    from symptomrank.settings import Settings
    from symptomrank.workspace import Workspace

Form = Literal["table", "trec", "csv", "json", "parquet"]
Exact = Annotated[bool, typer.Option("--exact", help="Search exactly, with no graph or codes.")]

_SUFFIXES: dict[str, Form] = {
    ".run": "trec",
    ".txt": "trec",
    ".csv": "csv",
    ".json": "json",
    ".parquet": "parquet",
}
_NO_MATCH = "No sentence matches the filter. One with no date is outside every period."
_TABLE_ROWS = 10
_TABLE_CHARACTERS = 400


@with_settings()
def rank(
    settings: "Settings",
    method: Annotated[
        str, typer.Option(metavar="M", help=f"{', '.join(m.name for m in METHODS)}. ensemble is the best.")
    ] = DEFAULT_METHOD,
    symptom: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An id or a slug. [default: all]")
    ] = None,
    where: WhereFlag = None,
    since: SinceFlag = None,
    until: UntilFlag = None,
    exact: Exact = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"Its suffix is one of {' '.join(_SUFFIXES)}")
    ] = None,
    form: Annotated[
        Form | None,
        typer.Option("--format", help="[default: by the suffix; a table on a terminal, else trec]"),
    ] = None,
    limit: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="For each symptom. [default: 1000; 10 in a table]"),
    ] = None,
    tag: Annotated[
        str | None, typer.Option(help="The name in a run's last column. [default: the method]")
    ] = None,
    allow_incomplete: Annotated[
        bool, typer.Option("--allow-incomplete", help="Write a run even if indexing is unfinished.")
    ] = False,
) -> None:
    """Each symptom's top sentences."""
    from symptomrank.formats.destination import require_complete
    from symptomrank.formats.rankings import check_tag, ranking_chunks, save_rankings
    from symptomrank.workspace import Workspace

    # All of this is checked before ranking, which can take minutes or cost money.
    form = _form(out, form)
    depth = _limit(limit or str(_TABLE_ROWS if form == "table" else RANKING_DEPTH))
    needs_all = form == "trec" and not allow_incomplete
    sizes: list[int] = []
    check_tag(tag)

    def watched(rankings: Iterable["Ranking"]) -> Iterator["Ranking"]:
        for ranking in rankings:
            if needs_all:
                require_complete(ranking.complete, ranking.coverage)
            if not ranking.complete and not sizes:
                say(f"Indexing is unfinished: this covers about {ranking.coverage:.0%} of the corpus.")
            sizes.append(len(ranking.hits))
            yield ranking

    with Workspace(settings) as workspace:
        kept = _kept_columns(workspace, form, out)
        if needs_all and (status := workspace.status()).sentences:
            require_complete(status.complete, status.coverage)
        with progress() as show:
            rankings = watched(
                workspace.rankings(
                    method, exact, show, symptom, limit=depth, where=where, since=since, until=until
                )
            )
            if out and form != "table":
                save_rankings(rankings, out, form, tag, allow_incomplete, kept)
        if out:
            say(f"Wrote {counted(sum(sizes), 'hit')} for {counted(len(sizes), 'symptom')} to {out}.")
        elif form == "table":
            for each in rankings:
                _print_table(f"{each.symptom.id}. {each.symptom.name} ({each.method})", each.hits)
        elif form != "parquet":
            sys.stdout.buffer.writelines(map(str.encode, ranking_chunks(rankings, form, tag, kept)))
    if not any(sizes) and (where or since or until):
        say(_NO_MATCH)


@with_settings()
def search(
    settings: "Settings",
    text: Annotated[list[str], typer.Argument(metavar="TEXT")],
    limit: Annotated[str, typer.Option(metavar="N|all")] = "20",
    where: WhereFlag = None,
    since: SinceFlag = None,
    until: UntilFlag = None,
    exact: Exact = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its suffix is .csv, .json or .parquet")
    ] = None,
    chosen: Annotated[
        Literal["table", "csv", "json", "parquet"] | None,
        typer.Option("--format", help="[default: by the suffix, else a table]"),
    ] = None,
) -> None:
    """The sentences nearest to a free text."""
    from symptomrank.formats.rankings import hit_chunks, save_hits
    from symptomrank.workspace import Workspace

    form = _form(out, chosen if out else chosen or "table")
    if form == "trec":
        raise InputError(
            "A search has no symptom, so it makes no run. End the name in .csv, .json or .parquet."
        )
    with Workspace(settings) as workspace:
        kept = _kept_columns(workspace, form, out)
        with catch_warnings(record=True) as cautions:
            hits = workspace.search(
                " ".join(text), _limit(limit), exact, where=where, since=since, until=until
            )
        if not hits and (where or since or until):
            say(_NO_MATCH)
        for caution in cautions:
            say(f"Warning: {caution.message}")
        if form == "table":
            _print_table("", hits)
        elif out:
            save_hits(hits, out, form, kept)
            say(f"Wrote {counted(len(hits), 'hit')} to {out}.")
        elif form != "parquet":
            sys.stdout.buffer.writelines(map(str.encode, hit_chunks(hits, form, kept)))


def _kept_columns(workspace: "Workspace", form: Form, out: Path | None) -> list[str]:
    """The export's last columns. It also checks, before any slow work, that `out` may be written."""
    from symptomrank.formats.destination import check_destination
    from symptomrank.ledger.files import is_indexed

    kept = workspace.parts.fields.kept() if form in ("csv", "parquet") else []
    if out:
        check_destination(out, kept)
        if is_indexed(workspace.parts.db, out):
            raise InputError(
                f"{out} is part of the corpus, which an export would overwrite. Name another file."
            )
    return kept


def _limit(flag: str) -> "Limit":
    if flag.lower() == "all":
        return "all"
    if not flag.isdecimal() or not int(flag):
        raise typer.BadParameter("Give a whole number from 1 up, or all.", param_hint="--limit")
    return int(flag)


def _form(out: Path | None, form: Form | None) -> Form:
    if not out:
        if form == "parquet":
            raise InputError("Parquet needs a file. Add --out FILE.parquet.")
        return form or ("table" if sys.stdout.isatty() else "trec")
    form = form or _SUFFIXES.get(out.suffix.lower())
    if form is None or form == "table":
        raise InputError(f"Can't tell how to write {out}. End it in one of: {' '.join(_SUFFIXES)}")
    return form


def _print_table(title: str, hits: Sequence["Hit"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else 2 * _TABLE_CHARACTERS)
    for start in range(0, max(1, len(hits)), RANKING_DEPTH):  # A table is held whole until it is printed.
        columns = (
            Column("Rank", justify="right"),
            Column("Score", justify="right"),
            Column("Id", overflow="fold"),
        )
        part = hits[start : start + RANKING_DEPTH]
        details = [{"date": each.date[:10], "group": each.group, **dict(each.kept)} for _, _, each, _ in part]
        names = list(dict.fromkeys(name for each in details for name, value in each.items() if value))
        table = Table(
            *columns,
            *(Column(Text(name.capitalize()), overflow="fold") for name in names),
            "Sentence",
            title=Text(title, "bold"),
            title_justify="left",
            box=box.SIMPLE_HEAD,
        )
        for (rank, score, sentence, _), own in zip(part, details, strict=True):
            shown = sentence.text[:_TABLE_CHARACTERS] + "..." * (len(sentence.text) > _TABLE_CHARACTERS)
            cells = (Text(own.get(name, "")[:40]) for name in names)
            table.add_row(str(rank), f"{score:.3f}", Text(sentence.id), *cells, Text(shown))
        console.print(table)
