"""Searches, by words or by a sentence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from symptomrank.formats.rankings import format_hits
from symptomrank.judging.passages import first_passages
from symptomrank.limits import PAGE_HITS, RANKING_DEPTH
from symptomrank.records import Hit
from symptomrank_api.dependencies import TheFilter, TheGate, TheWorkspace
from symptomrank_api.gate import Gate
from symptomrank_api.workbench.documents import PassageDocument
from symptomrank_api.workbench.filter_form import TheFilterForm
from symptomrank_api.workbench.rendering import attempt, page_router, render, spreadsheet
from symptomrank_api.workbench.systems import PAGE_SIZE, Depth, Page

rest, pages = APIRouter(tags=["explore"]), page_router()


@rest.get("/similar")
async def similar(
    workspace: TheWorkspace,
    gate: TheGate,
    id: str,
    limit: Depth = 50,
    offset: Annotated[int, Query(ge=0, le=PAGE_HITS)] = 0,
) -> list[PassageDocument]:
    """The texts nearest to an indexed sentence, each with all its copies."""
    return await _passages(gate, partial(workspace.similar, id), offset, limit)


@pages.get("/find")
async def find_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilterForm,
    q: str = "",
    like: str | None = None,
    page: Page = 1,
) -> Response:
    async def find() -> list[PassageDocument]:
        search = (
            partial(workspace.search, q, where=filter.parsed())
            if like is None
            else partial(workspace.similar, like)
        )
        return await _passages(gate, search, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1)

    results, problem = await attempt(find()) if like is not None or q.strip() else ([], None)
    return await render(
        request,
        "find.html",
        problem,
        query=q.strip(),
        like=like,
        warning=await gate.quick(workspace.search_warning, q) if results and like is None else None,
        origin=[] if like is None else await gate.quick(workspace.sentences, [like]),
        filter=filter,
        results=(results or [])[:PAGE_SIZE],
        page=page,
        more=len(results or []) > PAGE_SIZE and page * PAGE_SIZE < PAGE_HITS,
        limit=RANKING_DEPTH,
    )


@pages.get("/find/hits.csv")
async def found_table(workspace: TheWorkspace, gate: TheGate, filter: TheFilter, q: str) -> Response:
    def table() -> str:
        hits = workspace.search(q, RANKING_DEPTH, where=filter)
        return format_hits(hits, "csv", workspace.parts.fields.kept())

    return spreadsheet(await gate.quick(table))


async def _passages(
    gate: Gate, search: Callable[[int], Sequence[Hit]], offset: int, limit: int
) -> list[PassageDocument]:
    found = await gate.quick(first_passages, search, offset + limit)
    return [PassageDocument.of(passage, []) for passage in found[offset:]]
