"""How many: samples, their queue, and the estimate."""

from math import floor, log10
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from symptomrank.judging.counting.figures import LEAST_WRITERS, MORE_VERDICTS, PER, USUAL_VERDICTS
from symptomrank.judging.queues import Queue
from symptomrank_api.dependencies import TheFilter, TheGate, TheWorkspace
from symptomrank_api.workbench.documents import EstimateDocument, QueueDocument, SampleDocument
from symptomrank_api.workbench.filter_form import TheFilterForm
from symptomrank_api.workbench.rendering import attempt, page_router, render, spreadsheet
from symptomrank_api.workbench.systems import Depth

By = Annotated[str | None, Query(description="`group`, `month`, `year`, or a kept column. Never the writer.")]

rest, pages = APIRouter(tags=["count"]), page_router()


@rest.post("/symptoms/{id}/sample")
async def draw_sample(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    id: str,
    method: str | None = None,
    seed: Annotated[int | None, Query(ge=0, lt=2**32)] = None,
) -> SampleDocument:
    """The symptom's sample for this filter. The first call draws it, from the ranking as it is now."""
    if method:
        gate.check(method)
    sample = await gate.slow(lambda: workspace.judging.counts.draw(id, method, where=filter, seed=seed))
    return SampleDocument(**sample.document())


@rest.delete("/symptoms/{id}/sample", status_code=204)
def discard_sample(workspace: TheWorkspace, filter: TheFilter, id: str) -> None:
    """Its verdicts stay, and count again when their sentences come up in a later sample."""
    counts = workspace.judging.counts
    counts.discard(counts.sample(id, where=filter))


@rest.get("/samples")
def samples(workspace: TheWorkspace) -> list[SampleDocument]:
    return [SampleDocument(**each.document()) for each in workspace.judging.counts.samples()]


@rest.get("/symptoms/{id}/count-queue", response_model=QueueDocument)
async def count_queue(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    id: str,
    assessor: str,
    share: Annotated[bool, Query(description="Pass over what anyone has judged.")] = False,
    limit: Depth = 10,
) -> Queue:
    """The sample's next sentences. Judge them in this order, with the purpose `count`."""
    counts = workspace.judging.counts
    return await gate.quick(lambda: counts.queue(assessor, counts.sample(id, where=filter), share, limit))


@rest.get(
    "/symptoms/{id}/estimate", response_model=EstimateDocument, responses={200: {"content": {"text/csv": {}}}}
)
async def estimate(
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilter,
    id: str,
    by: By = None,
    format: Literal["json", "csv"] = "json",
) -> dict[str, Any] | Response:
    """How many sentences are relevant, with a 95% interval, from the judged sample."""
    found = await gate.quick(lambda: workspace.judging.counts.estimate(id, by, where=filter))
    return found.document() if format == "json" else Response(found.csv(), media_type="text/csv")


@pages.get("/count")
async def count_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    filter: TheFilterForm,
    symptom: str | None = None,
    by: str = "",
) -> Response:
    counts = await run_in_threadpool(lambda: workspace.judging.counts)
    drawn = await run_in_threadpool(counts.samples)
    chosen = workspace.questionnaire.find(
        symptom or (drawn[0].symptom if drawn else workspace.questionnaire.symptoms[0].id)
    )
    found, problem = None, None
    if any(sample.symptom == chosen.id for sample in drawn):
        found, problem = await attempt(
            gate.quick(lambda: counts.estimate(chosen.id, by, where=filter.parsed()))
        )
    return await render(
        request,
        "count.html",
        problem,
        symptom=chosen,
        by=by,
        filter=filter,
        samples=drawn,
        found=found,
        axis_end=_axis_end,
        usual=USUAL_VERDICTS,
        per=PER,
        more=MORE_VERDICTS,
        least_writers=LEAST_WRITERS,
    )


@pages.get("/count/estimate.csv")
async def estimate_table(
    workspace: TheWorkspace, gate: TheGate, filter: TheFilter, symptom: str, by: By = None
) -> Response:
    return spreadsheet(
        await gate.quick(lambda: workspace.judging.counts.estimate(symptom, by, where=filter).csv())
    )


def _axis_end(rate: float) -> float:
    """The round number above it."""
    unit = 10.0 ** floor(log10(rate or 1 / PER))
    return next(unit * step for step in (1, 2, 3, 4, 6, 8, 10) if unit * step >= rate)
