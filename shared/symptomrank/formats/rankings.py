"""Rankings and search hits as a TREC run, CSV or JSON: the same from the command and from the API."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from symptomrank.formats.spreadsheet import format_csv
from symptomrank.records import Hit, Ranking

HIT_FIELDS = ("rank", "id", "score", "text", "pre", "post")


def hit_document(hit: Hit) -> dict[str, Any]:
    sentence = hit.sentence
    values = (hit.rank, sentence.id, float(hit.score), sentence.text, sentence.pre, sentence.post)
    return dict(zip(HIT_FIELDS, values, strict=True))


def ranking_document(ranking: Ranking) -> dict[str, Any]:
    symptom = ranking.symptom
    return {
        "symptom": {"id": symptom.id, "slug": symptom.slug, "name": symptom.name},
        "method": ranking.method,
        "complete": ranking.complete,
        "coverage": ranking.coverage,
        "provenance": dict(ranking.provenance),
        "results": [hit_document(hit) for hit in ranking.hits],
    }


def format_rankings(rankings: Iterable[Ranking], form: Literal["trec", "csv", "json"]) -> str:
    if form == "json":
        return _json([ranking_document(ranking) for ranking in rankings])
    hits = ((ranking, hit) for ranking in rankings for hit in ranking.hits)
    if form == "csv":
        rows = ((r.symptom.id, r.method, *hit_document(hit).values()) for r, hit in hits)
        return format_csv(("symptom", "method", *HIT_FIELDS), rows)
    # Scores keep every digit: evaluators sort by them, and neighbours can be one float32 apart.
    return "".join(
        f"{r.symptom.id} Q0 {hit.sentence.id} {hit.rank:04d} {float(hit.score)!r} {r.method}\n"
        for r, hit in hits
    )


def format_hits(hits: Iterable[Hit], form: Literal["csv", "json"]) -> str:
    documents = [hit_document(hit) for hit in hits]
    return _json(documents) if form == "json" else format_csv(HIT_FIELDS, map(dict.values, documents))


def _json(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
