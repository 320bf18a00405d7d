"""A symptom's ranking, with its reasons."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from symptomrank.formats.rankings import format_rankings
from symptomrank.judging import fold
from symptomrank.limits import PAGE_HITS, RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD
from symptomrank_api.dependencies import TheFilter, TheGate, TheWorkspace
from symptomrank_api.workbench.documents import PassageDocument, PassagesDocument
from symptomrank_api.workbench.filter_form import TheFilterForm
from symptomrank_api.workbench.rendering import attempt, page_router, render, spreadsheet
from symptomrank_api.workbench.systems import PAGE_SIZE, Depth, Page

BEST_METHOD = "ensemble"

Hits = Annotated[int, Query(ge=1, le=PAGE_HITS, description="How many hits are folded.")]

rest, pages = APIRouter(tags=["explore"]), page_router()


@rest.get("/symptoms/{id}/passages")
async def passages(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    id: str,
    method: str = DEFAULT_METHOD,
    limit: Depth = PAGE_SIZE,
    offset: Annotated[int, Query(ge=0)] = 0,
    depth: Hits = RANKING_DEPTH,
) -> PassagesDocument:
    """A ranking with equal texts folded together, and why each is there."""
    ranking = await gate.rank(id, method, depth=depth, filter=filter)
    hits = ranking.hits[:depth]
    folded = fold(hits)
    shown = folded[offset : offset + limit]
    examples = await gate.quick(workspace.nearest_examples, id, [each.hit.sentence for each in shown])
    results = list(map(PassageDocument.of, shown, examples))
    return PassagesDocument(method=ranking.method, hits=len(hits), passages=len(folded), results=results)


@pages.get("/explore/{id}")
async def ranking_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilterForm,
    id: str,
    method: str = DEFAULT_METHOD,
    page: Page = 1,
    depth: Hits = RANKING_DEPTH,
) -> Response:
    async def find() -> PassagesDocument:
        return await passages(
            workspace, gate, filter.parsed(), id, method, PAGE_SIZE, (page - 1) * PAGE_SIZE, depth
        )

    symptom = workspace.questionnaire.find(id)
    found, problem = await attempt(find())
    return await render(
        request,
        "ranking.html",
        problem,
        symptom=symptom,
        method=method.lower(),
        methods=await gate.quick(gate.methods),
        best=BEST_METHOD,
        filter=filter,
        found=found,
        page=page,
        pages=-(-found.passages // PAGE_SIZE) if found else 0,
        depth=None if depth == RANKING_DEPTH else depth,
        deeper=min(2 * depth, PAGE_HITS) if found and found.hits == depth < PAGE_HITS else None,
    )


@pages.get("/explore/{id}/ranking.csv")
async def ranking_table(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    id: str,
    method: str = DEFAULT_METHOD,
    limit: Hits = RANKING_DEPTH,
) -> Response:
    ranking = await gate.rank(id, method, depth=limit, filter=filter)
    top, fields = replace(ranking, hits=ranking.hits[:limit]), workspace.parts.fields
    return spreadsheet(await gate.quick(lambda: format_rankings([top], "csv", fields.kept())))
