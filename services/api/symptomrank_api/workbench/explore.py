"""Reading: the symptoms, a ranking with its reasons, and searches by words or by a sentence."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from symptomrank.judging import fold
from symptomrank.limits import RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD
from symptomrank.records import Hit
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.workbench.documents import PassageDocument, PassagesDocument
from symptomrank_api.workbench.rendering import page_router, render
from symptomrank_api.workbench.systems import Depth

PAGE_SIZE = 25
FOUND = 50

rest, pages = APIRouter(tags=["explore"]), page_router()


@rest.get("/symptoms/{id}/passages")
async def passages(
    workspace: TheWorkspace,
    gate: TheGate,
    id: str,
    method: str = DEFAULT_METHOD,
    limit: Depth = PAGE_SIZE,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> PassagesDocument:
    """A ranking with equal texts folded together, and why each is there."""
    ranking = await gate.rank(id, method)
    folded = fold(ranking.hits)
    shown = folded[offset : offset + limit]
    examples = await gate.quick(workspace.nearest_examples, id, [each.hit.sentence for each in shown])
    results = list(map(PassageDocument.of, shown, examples))
    return PassagesDocument(
        method=ranking.method, hits=len(ranking.hits), passages=len(folded), results=results
    )


@rest.get("/similar")
async def similar(
    workspace: TheWorkspace, gate: TheGate, id: str, limit: Depth = FOUND
) -> list[PassageDocument]:
    """The sentences nearest to an indexed one, with equal texts folded together."""
    return _folded(await gate.quick(workspace.similar, id, limit))


@pages.get("/")
async def home(request: Request) -> Response:
    return await render(request, "home.html")


@pages.get("/explore/{id}")
async def ranking_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    id: str,
    method: str = DEFAULT_METHOD,
    page: Annotated[int, Query(ge=1, le=RANKING_DEPTH // PAGE_SIZE)] = 1,
) -> Response:
    found = await passages(workspace, gate, id, method, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    return await render(
        request,
        "ranking.html",
        symptom=workspace.questionnaire.find(id),
        methods=await gate.quick(gate.methods),
        found=found,
        page=page,
        pages=-(-found.passages // PAGE_SIZE),
    )


@pages.get("/find")
async def find_page(
    request: Request, workspace: TheWorkspace, gate: TheGate, q: str = "", like: str | None = None
) -> Response:
    results, origin, warning = [], None, None
    if like is not None:
        results = await similar(workspace, gate, like)
        origin = next(iter(await gate.quick(workspace.sentences, [like])), None)
    elif q.strip():
        results = _folded(await gate.quick(workspace.search, q, FOUND))
        warning = await gate.quick(workspace.search_warning, q)
    return await render(
        request, "find.html", query=q.strip(), origin=origin, results=results, limit=FOUND, warning=warning
    )


def _folded(hits: Sequence[Hit]) -> list[PassageDocument]:
    return [PassageDocument.of(passage, []) for passage in fold(hits)]
