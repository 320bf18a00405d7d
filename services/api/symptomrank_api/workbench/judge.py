"""Judging: the two queues, and verdicts."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from symptomrank.errors import NotFoundError
from symptomrank.judging.queues import POOL_DEPTH, REFIT_EVERY, Queue
from symptomrank.limits import RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD
from symptomrank.records import Purpose
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.workbench.documents import QueueDocument, VerdictDocument
from symptomrank_api.workbench.rendering import page_router, render
from symptomrank_api.workbench.systems import Depth, Systems, choices, rank_ahead

rest, pages = APIRouter(tags=["judge"]), page_router()


@rest.get("/symptoms/{id}/pool", response_model=QueueDocument)
async def pool(
    workspace: TheWorkspace,
    gate: TheGate,
    id: str,
    assessor: str,
    system: Systems,
    depth: Depth = POOL_DEPTH,
    limit: Depth = 100,
) -> Queue:
    """What the assessor has yet to judge in the systems' top `depth`: shuffled, and with no scores."""
    await rank_ahead(gate, system, [id])
    return await gate.quick(workspace.judging.pool, assessor, id, system, depth, limit)


@rest.get("/symptoms/{id}/teaching-queue", response_model=QueueDocument)
async def teaching_queue(
    workspace: TheWorkspace, gate: TheGate, id: str, limit: Depth = REFIT_EVERY
) -> Queue:
    """What would teach `learned` most, of what nobody has judged."""
    await gate.rank(id, "learned")
    return await gate.quick(workspace.judging.teaching_queue, id, limit)


@rest.post("/verdicts")
def save_verdict(workspace: TheWorkspace, verdict: VerdictDocument) -> VerdictDocument:
    """On disk when it answers. It replaces the assessor's earlier verdict, so a retry is safe."""
    saved = workspace.judging.judge(
        verdict.assessor, verdict.symptom, verdict.id, verdict.relevant, verdict.purpose
    )
    return VerdictDocument(**saved._asdict())


@rest.delete("/verdicts")
def undo_verdict(
    workspace: TheWorkspace, assessor: str, symptom: str, id: str | None = None
) -> VerdictDocument:
    """Takes back the assessor's verdict on that sentence, or else their latest."""
    if undone := workspace.judging.undo(assessor, symptom, id):
        return VerdictDocument(**undone._asdict())
    raise NotFoundError("There is no such verdict to undo. Load the queue again.")


@rest.get("/verdicts")
def verdicts(
    workspace: TheWorkspace,
    symptom: str | None = None,
    assessor: str | None = None,
    purpose: Purpose | None = None,
) -> list[VerdictDocument]:
    """Oldest first."""
    return [
        VerdictDocument(**each._asdict()) for each in workspace.judging.verdicts(symptom, assessor, purpose)
    ]


class Sitting(BaseModel):
    """All that an assessor chose. It lives in the address, so a reload or a shared link carries on."""

    assessor: str = ""
    symptom: str | None = None
    queue: Literal["pool", "teach"] = "pool"
    system: list[str] = []
    depth: int = Field(POOL_DEPTH, ge=1, le=RANKING_DEPTH)
    purpose: Purpose = "evaluate"
    refit: bool = False
    at: str | None = Field(None, exclude=True)
    """The sentence to show, if it is still in the queue."""


@pages.get("/judge")
async def setup_page(
    request: Request, workspace: TheWorkspace, gate: TheGate, sitting: Annotated[Sitting, Query()]
) -> Response:
    return await render(
        request,
        "setup.html",
        sitting=sitting,
        chosen=sitting.system or [DEFAULT_METHOD, "config1"],
        systems=await gate.quick(choices, workspace, gate),
        assessors=await run_in_threadpool(workspace.judging.assessors),
        refit_every=REFIT_EVERY,
    )


@pages.get("/judge/queue")
async def queue_page(
    request: Request, workspace: TheWorkspace, gate: TheGate, sitting: Annotated[Sitting, Query()]
) -> Response:
    judging, symptoms = workspace.judging, workspace.questionnaire.symptoms
    symptom = workspace.questionnaire.find(sitting.symptom or symptoms[0].id)
    own = await run_in_threadpool(judging.verdicts, symptom.id, sitting.assessor)
    if sitting.queue == "teach":
        # What the model picked for itself is no fair test of it.
        sitting.purpose = "train"
        queue = await teaching_queue(workspace, gate, symptom.slug, RANKING_DEPTH)
        unlearned = await run_in_threadpool(judging.unlearned, symptom.id)
    else:
        asked = sitting.assessor, sitting.system, sitting.depth
        queue, unlearned = await pool(workspace, gate, symptom.slug, *asked, RANKING_DEPTH), None
    place = next((place for place, each in enumerate(queue.sentences) if each.id == sitting.at), 0)
    return await render(
        request,
        "queue.html",
        sitting=sitting,
        symptom=symptom,
        next_symptom=symptoms[(symptoms.index(symptom) + 1) % len(symptoms)],
        queue=queue,
        upcoming=(queue.sentences[place:] + queue.sentences[:place])[:2],
        own=own,
        last=await run_in_threadpool(workspace.sentences, [each.id for each in own[-1:]]),
        unlearned=unlearned,
        refit_every=REFIT_EVERY,
    )
