"""Rankings and search hits as a TREC run, CSV, JSON or Parquet: the same from the command and from the API.

A list may hold millions of hits, so each writer goes through it once and keeps none.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from symptomrank.formats.destination import check_destination, replacing, require_complete
from symptomrank.formats.export_columns import (
    COMPLETE_FIELD,
    HIT_FIELDS,
    RANKING_FIELDS,
    SOURCE_FIELDS,
    kept_column,
)
from symptomrank.formats.provenance import Lineage, save_with_lineage
from symptomrank.formats.run_lines import as_tag, check_tag, run_line
from symptomrank.formats.spreadsheet import batches, csv_chunks
from symptomrank.records import Hit, Ranking
from symptomrank.text import writing_of

__all__ = [
    "HIT_FIELDS",
    "check_destination",
    "check_tag",
    "format_hits",
    "format_rankings",
    "hit_chunks",
    "hit_document",
    "ranking_chunks",
    "ranking_document",
    "require_complete",
    "save_hits",
    "save_rankings",
]

Form = Literal["trec", "csv", "json"]
HitForm = Literal["csv", "json"]
Kept = Sequence[str] | None
"""The names of the corpus's kept columns. Without them, a table holds all its hits, to find theirs."""
_Table = tuple[list[str], Iterable[Iterable[object]]]


def hit_document(hit: Hit) -> dict[str, Any]:
    document = dict(zip((*HIT_FIELDS, *SOURCE_FIELDS), _cells(hit), strict=True))
    return document | {kept_column(name): value or None for name, value in hit.sentence.kept}


def ranking_document(ranking: Ranking) -> dict[str, Any]:
    return _about(ranking) | {"results": [hit_document(hit) for hit in ranking.hits]}


def ranking_chunks(
    rankings: Iterable[Ranking], form: Form, tag: str | None = None, kept: Kept = None
) -> Iterator[str]:
    """`tag` names a TREC run, in place of the method."""
    check_tag(tag)
    if form == "trec":
        return _trec(rankings, tag)
    return _json(rankings) if form == "json" else csv_chunks(*_ranking_table(rankings, kept))


def hit_chunks(hits: Iterable[Hit], form: HitForm, kept: Kept = None) -> Iterator[str]:
    if form == "csv":
        yield from csv_chunks(*_hit_table(hits, kept))
    else:
        yield from _json_hits(hits, "")
        yield "\n"


def format_rankings(rankings: Iterable[Ranking], form: Form, kept: Kept = None) -> str:
    return "".join(ranking_chunks(rankings, form, kept=kept))


def format_hits(hits: Iterable[Hit], form: HitForm, kept: Kept = None) -> str:
    return "".join(hit_chunks(hits, form, kept))


def save_rankings(
    rankings: Iterable[Ranking],
    path: str | Path,
    form: Form | Literal["parquet"],
    tag: str | None = None,
    allow_incomplete: bool = False,
    kept: Kept = None,
) -> None:
    """What `evaluate` can read gets a provenance file beside it. JSON and Parquet hold their own."""
    check_destination(path := Path(path), kept or ())
    seen: list[Ranking] = []

    def checked(ranking: Ranking) -> Ranking:
        require_complete(ranking.complete or allow_incomplete or form != "trec", ranking.coverage)
        seen.append(replace(ranking, hits=()))
        return ranking

    rankings = map(checked, rankings) if isinstance(rankings, Iterator) else [*map(checked, rankings)]
    if form == "parquet":
        _save_parquet(path, _ranking_table(rankings, kept), lambda: list(map(_about, seen)))
    elif form == "json":
        _save(path, ranking_chunks(rankings, form))
    else:
        save_with_lineage(path, ranking_chunks(rankings, form, tag, kept), lambda: Lineage.of(seen))


def save_hits(
    hits: Iterable[Hit], path: str | Path, form: HitForm | Literal["parquet"], kept: Kept = None
) -> None:
    check_destination(path, kept or ())
    if form == "parquet":
        _save_parquet(Path(path), _hit_table(hits, kept), list)
    else:
        _save(Path(path), hit_chunks(hits, form, kept))


def _cells(hit: Hit) -> tuple[object, ...]:
    id, text, writer, pre, post, writing, date, group, _ = hit.sentence
    source = writer, writing or writing_of(id) or None, date or None, group or None
    return hit.rank, id, float(hit.score), text, pre, post, *source


def _hit_table(hits: Iterable[Hit], kept: Kept) -> _Table:
    if kept is None:
        kept = _kept_names(hits := list(hits))
    rows = ((*_cells(hit), *(dict(hit.sentence.kept).get(name) or None for name in kept)) for hit in hits)
    return [*HIT_FIELDS, *SOURCE_FIELDS, *map(kept_column, kept)], rows


def _ranking_table(rankings: Iterable[Ranking], kept: Kept) -> _Table:
    if kept is None:
        rankings = [replace(ranking, hits=list(ranking.hits)) for ranking in rankings]
        kept = _kept_names(hit for ranking in rankings for hit in ranking.hits)
    # Deep rankings are made one by one, and all from one snapshot, so the first speaks for the others.
    known = list(islice(rankings, 1) if isinstance(rankings, Iterator) else rankings)
    mark = {} if all(ranking.complete for ranking in known) else {COMPLETE_FIELD: False}
    rows = (
        (ranking.symptom.id, ranking.method, *row, *mark.values())
        for ranking in (chain(known, rankings) if isinstance(rankings, Iterator) else known)
        for row in _hit_table(ranking.hits, kept)[1]
    )
    return [*RANKING_FIELDS, *_hit_table((), kept)[0], *mark], rows


def _kept_names(hits: Iterable[Hit]) -> list[str]:
    return sorted({name for hit in hits for name, _ in hit.sentence.kept})


def _save_parquet(path: Path, table: _Table, about: Callable[[], object]) -> None:
    from symptomrank.formats.parquet_export import write_parquet

    with replacing(path) as file:
        write_parquet(file, *table, about)


def _save(path: Path, chunks: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(map(str.encode, chunks))


def _about(ranking: Ranking) -> dict[str, Any]:
    symptom = ranking.symptom
    return {
        "symptom": {"id": symptom.id, "slug": symptom.slug, "name": symptom.name},
        "method": ranking.method,
        "complete": ranking.complete,
        "coverage": ranking.coverage,
        "provenance": dict(ranking.provenance),
    }


def _trec(rankings: Iterable[Ranking], tag: str | None) -> Iterator[str]:
    for ranking in rankings:
        symptom, name = ranking.symptom.id, tag or as_tag(ranking.method)
        for hits in batches(ranking.hits):
            yield "".join(run_line(symptom, hit.sentence.id, hit.rank, hit.score, name) for hit in hits)


def _json(rankings: Iterable[Ranking]) -> Iterator[str]:
    yield "["
    for number, ranking in enumerate(rankings):
        about = _dumps(_about(ranking), "  ").removesuffix("\n  }")
        yield f'{"," * bool(number)}\n  {about},\n    "results": '
        yield from _json_hits(ranking.hits, "    ")
        yield "\n  }"
    yield "\n]\n"


def _json_hits(hits: Iterable[Hit], indent: str) -> Iterator[str]:
    before, end = "[", f"\n{indent}]"
    for batch in batches(hits):
        yield before + _dumps([hit_document(hit) for hit in batch], indent)[1 : -len(end)]
        before = ","
    yield "[]" if before == "[" else end


def _dumps(document: object, indent: str) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2).replace("\n", f"\n{indent}")
