"""Rankings and search hits as a TREC run, CSV or JSON: the same from the command and from the API.

A list may hold millions of hits, so each writer goes through it once and keeps none.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from symptomrank.formats.destination import check_destination, replacing, require_complete
from symptomrank.formats.export_columns import COMPLETE_FIELD, HIT_FIELDS, RANKING_FIELDS
from symptomrank.formats.provenance import Lineage, save_with_lineage
from symptomrank.formats.run_lines import as_tag, check_tag, run_line
from symptomrank.formats.spreadsheet import batches, csv_chunks
from symptomrank.records import Hit, Ranking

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


def hit_document(hit: Hit) -> dict[str, Any]:
    sentence = hit.sentence
    values = (hit.rank, sentence.id, float(hit.score), sentence.text, sentence.pre, sentence.post)
    return dict(zip(HIT_FIELDS, values, strict=True))


def ranking_document(ranking: Ranking) -> dict[str, Any]:
    return _about(ranking) | {"results": [hit_document(hit) for hit in ranking.hits]}


def ranking_chunks(rankings: Iterable[Ranking], form: Form, tag: str | None = None) -> Iterator[str]:
    """`tag` names a TREC run, in place of the method."""
    check_tag(tag)
    if form == "trec":
        return _trec(rankings, tag)
    if form == "json":
        return _json(rankings)
    # Deep rankings are made one by one, and all from one snapshot, so the first speaks for the others.
    known = list(islice(rankings, 1) if isinstance(rankings, Iterator) else rankings)
    rankings = chain(known, rankings) if isinstance(rankings, Iterator) else known
    mark = {} if all(ranking.complete for ranking in known) else {COMPLETE_FIELD: False}
    rows = (
        (ranking.symptom.id, ranking.method, *hit_document(hit).values(), *mark.values())
        for ranking in rankings
        for hit in ranking.hits
    )
    return csv_chunks((*RANKING_FIELDS, *HIT_FIELDS, *mark), rows)


def hit_chunks(hits: Iterable[Hit], form: HitForm) -> Iterator[str]:
    if form == "csv":
        yield from csv_chunks(HIT_FIELDS, (hit_document(hit).values() for hit in hits))
    else:
        yield from _json_hits(hits, "")
        yield "\n"


def format_rankings(rankings: Iterable[Ranking], form: Form) -> str:
    return "".join(ranking_chunks(rankings, form))


def format_hits(hits: Iterable[Hit], form: HitForm) -> str:
    return "".join(hit_chunks(hits, form))


def save_rankings(
    rankings: Iterable[Ranking],
    path: str | Path,
    form: Form,
    tag: str | None = None,
    allow_incomplete: bool = False,
) -> None:
    """What `evaluate` can read gets a provenance file beside it. JSON holds its own."""
    check_destination(path := Path(path))
    seen: list[Ranking] = []

    def checked(ranking: Ranking) -> Ranking:
        require_complete(ranking.complete or allow_incomplete or form != "trec", ranking.coverage)
        seen.append(replace(ranking, hits=()))
        return ranking

    chunks = ranking_chunks(
        map(checked, rankings) if isinstance(rankings, Iterator) else [*map(checked, rankings)], form, tag
    )
    if form == "json":
        _save(path, chunks)
    else:
        save_with_lineage(path, chunks, lambda: Lineage.of(seen))


def save_hits(hits: Iterable[Hit], path: str | Path, form: HitForm) -> None:
    check_destination(path)
    _save(Path(path), hit_chunks(hits, form))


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
