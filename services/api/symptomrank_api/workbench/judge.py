"""Judging: the pool, the teaching queue, and verdicts."""

from typing import Literal

from fastapi import APIRouter

from symptomrank.errors import NotFoundError
from symptomrank.judging.queues import POOL_DEPTH, REFIT_EVERY, Queue
from symptomrank.records import Purpose
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.workbench.documents import QueueDocument, VerdictDocument
from symptomrank_api.workbench.systems import Depth, Systems, rank_ahead

rest = APIRouter(tags=["judge"])


@rest.get("/symptoms/{id}/pool", response_model=QueueDocument)
async def pool(
    workspace: TheWorkspace,
    gate: TheGate,
    id: str,
    assessor: str,
    system: Systems,
    depth: Depth = POOL_DEPTH,
    limit: Depth = 100,
    purpose: Literal["train", "evaluate"] = "evaluate",
) -> Queue:
    """What the assessor has yet to judge in the systems' top `depth`: shuffled, and with no scores.

    A sentence that has the other purpose gives its place to the next one down.
    """
    await rank_ahead(gate, system, [id])
    return await gate.quick(workspace.judging.pool, assessor, id, system, depth, limit, purpose)


@rest.get("/symptoms/{id}/teaching-queue", response_model=QueueDocument)
async def teaching_queue(
    workspace: TheWorkspace, gate: TheGate, id: str, limit: Depth = REFIT_EVERY
) -> Queue:
    """What would teach `learned` most, of what nobody has judged."""
    await gate.rank(id, "learned")
    return await gate.quick(workspace.judging.teaching_queue, id, limit)


@rest.post("/verdicts")
def save_verdict(workspace: TheWorkspace, verdict: VerdictDocument) -> VerdictDocument:
    """On disk when it answers. It replaces the assessor's earlier verdict, so a retry is safe.

    A sentence is for training or for evaluation, whichever came first: the other gets 409.
    """
    saved = workspace.judging.judge(
        verdict.assessor, verdict.symptom, verdict.id, verdict.relevant, verdict.purpose, verdict.stance
    )
    return VerdictDocument(**saved._asdict())


@rest.delete("/verdicts")
def undo_verdict(
    workspace: TheWorkspace,
    assessor: str,
    symptom: str,
    id: str | None = None,
    purpose: Purpose | None = None,
) -> VerdictDocument:
    """Takes back the assessor's verdict on that sentence, or else their latest."""
    if undone := workspace.judging.undo(assessor, symptom, id, purpose):
        return VerdictDocument(**undone._asdict())
    raise NotFoundError("There is no such verdict to undo.")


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
