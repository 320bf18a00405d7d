"""What the verdicts add up to: a refit, the assessors' agreement, and qrels."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from symptomrank.errors import NotReadyError
from symptomrank.judging.agreement import Agreement, Rule
from symptomrank.records import Purpose
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.workbench.rendering import page_router, render
from symptomrank_api.workbench.systems import rank_ahead

rest, pages = APIRouter(tags=["learn"]), page_router()


class Refit(BaseModel):
    judgments: int
    """In the training set."""


@rest.post("/refit")
async def refit(workspace: TheWorkspace, gate: TheGate, symptom: str | None = None) -> Refit:
    """Takes in every training verdict. With a symptom, the others are fitted when they are next ranked."""
    await (gate.slow if symptom is None else gate.quick)(workspace.refit, symptom)
    symptoms = [each.slug for each in workspace.questionnaire.symptoms] if symptom is None else [symptom]
    with suppress(NotReadyError):  # An empty index has nothing to rank.
        await rank_ahead(gate, ["learned"], symptoms)
    return Refit(judgments=(await run_in_threadpool(workspace.status)).judgments)


@rest.get("/agreement")
def agreement(workspace: TheWorkspace) -> list[Agreement]:
    """For each symptom that has verdicts."""
    return workspace.judging.agreement()


@rest.get("/qrels", response_class=PlainTextResponse)
def qrels(
    workspace: TheWorkspace,
    rule: Rule = "majority",
    format: Literal["trec", "erisk"] = "trec",
    purpose: Literal[Purpose, "all"] = "all",
) -> Response:
    """The verdicts as a file that `evaluate` and `learn` read. `all` leaves out those of counts."""
    text = workspace.judging.export(rule, format, None if purpose == "all" else purpose)
    name = f"qrels-{rule}-{purpose}.{'txt' if format == 'trec' else 'csv'}"
    return PlainTextResponse(text, headers={"Content-Disposition": f'attachment; filename="{name}"'})


@pages.get("/learn")
async def learn_page(request: Request, workspace: TheWorkspace) -> Response:
    return await render(
        request,
        "learn.html",
        rows=await run_in_threadpool(agreement, workspace),
        assessors=await run_in_threadpool(workspace.judging.assessors),
        taught=bool(await run_in_threadpool(workspace.judging.verdicts, purpose="train")),
        unlearned=await run_in_threadpool(workspace.judging.unlearned),
    )
