"""Symptoms, rankings, search and methods."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic_core import to_json

from symptomrank.formats.destination import require_complete
from symptomrank.formats.rankings import format_rankings, hit_document, ranking_document
from symptomrank.limits import PAGE_HITS, QUERY_CHARACTERS, RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD, METHODS
from symptomrank.records import Ranking
from symptomrank_api import documents
from symptomrank_api.dependencies import TheFilter, TheGate, TheWorkspace

Format = Literal["json", "trec", "csv"]
Limit = Annotated[int, Query(ge=1, le=PAGE_HITS)]
Offset = Annotated[int, Query(ge=0, description="How many hits to pass over. The rest keep their ranks.")]
Exact = Annotated[bool, Query(description="Compare with every whole vector, and use no graph or codes.")]

_MEDIA_TYPES = {"json": "application/json", "trec": "text/plain", "csv": "text/csv"}

router = APIRouter(tags=["Rankings"])


@router.get("/symptoms")
async def symptoms(workspace: TheWorkspace) -> list[documents.Symptom]:
    """The questionnaire's items."""
    return [
        documents.Symptom(
            id=s.id, slug=s.slug, name=s.name, description=s.description, examples=len(s.examples)
        )
        for s in workspace.questionnaire.symptoms
    ]


@router.get(
    "/symptoms/{id}/ranking",
    response_model=documents.Ranking,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
async def ranking(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    id: Annotated[str, Path(description="A symptom's id or slug.", openapi_examples={"16": {"value": "16"}})],
    method: Annotated[
        str, Query(json_schema_extra={"enum": [each.name for each in METHODS]})
    ] = DEFAULT_METHOD,
    limit: Limit = RANKING_DEPTH,
    offset: Offset = 0,
    format: Format = "json",
    exact: Exact = False,
    allow_incomplete: Annotated[bool, Query(description="Give a TREC run from an unfinished index.")] = False,
) -> Response:
    """The sentences in which writers most plainly tell of their own state on this symptom, best first."""
    found = await gate.rank(id, method, exact, offset + limit, filter)
    if format == "trec" and not allow_incomplete:
        require_complete(found.complete, found.coverage, "allow_incomplete=true")
    kept = tuple(await gate.quick(workspace.parts.fields.kept)) if format == "csv" else ()
    page = found, offset, limit, format, kept
    # A deep list is too large to be kept for its pages' sake, and fetches their text from the store.
    body = _kept_body(*page) if offset + limit <= RANKING_DEPTH else await gate.quick(_body, *page)
    headers = {"Index-Complete": str(found.complete).lower()}
    return Response(body, 200, headers, _MEDIA_TYPES[format])


@router.get("/search")
async def search(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    q: Annotated[str, Query(description=f"Up to {QUERY_CHARACTERS:,} characters.")],
    limit: Limit = 20,
    offset: Offset = 0,
    exact: Exact = False,
) -> documents.Found:
    """The sentences nearest in meaning to a free text."""
    lane = gate.slow if offset > PAGE_HITS else gate.quick
    hits, warning = await lane(
        lambda: (
            workspace.search(q, offset + limit, exact, where=filter)[offset:],
            workspace.search_warning(q),
        )
    )
    results = [documents.Hit(**hit_document(hit)) for hit in hits]
    return documents.Found(results=results, warning=warning)


@router.get("/methods")
def methods(gate: TheGate) -> list[documents.Method]:
    """Each ranking method, and what it lacks if it can't run."""
    return [documents.Method(**each._asdict(), available=not each.lacks) for each in gate.methods()]


def _body(ranking: Ranking, offset: int, limit: int, format: Format, kept: tuple[str, ...]) -> bytes:
    part = replace(ranking, hits=ranking.hits[offset : offset + limit])
    return (
        to_json(ranking_document(part))
        if format == "json"
        else format_rankings([part], format, kept).encode()
    )


_kept_body = lru_cache(128)(_body)
"""By the ranking's identity, which lasts only while nothing behind it changes."""
