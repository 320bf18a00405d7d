"""The REST routes."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from symptomrank.limits import RANKING_DEPTH
from symptomrank.ranking.methods import DEFAULT_METHOD
from symptomrank_api.dependencies import TheGate, TheWorkspace

router = APIRouter()


@router.get("/symptoms")
def symptoms(workspace: TheWorkspace) -> list[dict[str, Any]]:
    return [
        {
            "id": s.id,
            "slug": s.slug,
            "name": s.name,
            "description": s.description,
            "examples": len(s.examples),
        }
        for s in workspace.questionnaire.symptoms
    ]


@router.get("/symptoms/{id}/ranking")
async def ranking(
    gate: TheGate,
    id: str,
    method: str = DEFAULT_METHOD,
    limit: Annotated[int, Query(ge=1, le=RANKING_DEPTH)] = RANKING_DEPTH,
    offset: Annotated[int, Query(ge=0)] = 0,
    format: Literal["json", "trec", "csv"] = "json",
) -> Response:
    import json
    from dataclasses import replace

    from symptomrank.formats.rankings import format_rankings, ranking_document

    found = await gate.rank(id, method)
    found = replace(found, hits=found.hits[offset : offset + limit])
    if format == "json":
        return Response(json.dumps(ranking_document(found)), media_type="application/json")
    return Response(format_rankings([found], format), media_type="text/plain")


@router.get("/search")
def search(workspace: TheWorkspace, q: str, limit: int = 20) -> dict[str, Any]:
    from symptomrank.formats.rankings import hit_document

    return {"results": [hit_document(hit) for hit in workspace.search(q, limit)]}


@router.get("/methods")
def methods(gate: TheGate) -> list[dict[str, Any]]:
    return [each._asdict() for each in gate.methods()]


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def readyz(workspace: TheWorkspace) -> dict[str, str]:
    workspace.ping()
    return {"status": "ok"}
