"""The views of judging: choosing a queue, and one sentence at a time."""

from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

from fastapi import Cookie, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from symptomrank.filters import Filter
from symptomrank.judging.counting.figures import USUAL_VERDICTS
from symptomrank.judging.queues import POOL_DEPTH, REFIT_EVERY, Queue
from symptomrank.limits import RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD
from symptomrank.records import Purpose
from symptomrank.workspace import Workspace
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.gate import Gate
from symptomrank_api.workbench.count import count_queue, draw_sample
from symptomrank_api.workbench.filter_form import FilterForm
from symptomrank_api.workbench.judge import pool, teaching_queue
from symptomrank_api.workbench.rendering import Problem, attempt, link, page_router, render
from symptomrank_api.workbench.systems import choices

_COOKIE = "symptomrank-assessor"
_OWN_CHOICES = {
    "pool": {"system", "depth", "purpose"},
    "teach": {"refit"},
    "count": {"where", "since", "until", "share"},
}

Assessor = Annotated[str, Cookie(alias=_COOKIE)]
"""Kept by the browser and not in the address, so that whoever follows a link judges as themselves."""

pages = page_router()


class QueueChoice(BaseModel):
    """It lives in the address, so a reload or a shared link carries on."""

    symptom: str | None = None
    queue: Literal["pool", "teach", "count"] = "pool"
    system: list[str] = []
    depth: int = Field(POOL_DEPTH, ge=1, le=RANKING_DEPTH)
    purpose: Literal["train", "evaluate"] = "evaluate"
    refit: bool = False
    method: str = ""
    where: list[str] = []
    since: str = ""
    until: str = ""
    share: bool = False
    at: str | None = None
    """The sentence to show, if it is still in the queue."""

    @property
    def query(self) -> dict[str, Any]:
        chosen = self.model_dump(include={"symptom", "queue", *_OWN_CHOICES[self.queue]})
        return {name: value for name, value in chosen.items() if value} | {"where": self._where()}

    @property
    def verdicts_for(self) -> Purpose:
        """What the model picked for itself is no fair test of it."""
        return self.purpose if self.queue == "pool" else "train" if self.queue == "teach" else "count"

    def filter(self) -> Filter:
        return Filter.of(self._where(), self.since, self.until)

    def _where(self) -> list[str]:
        return [each for each in self.where if each.strip() and self.queue == "count"]


class Start(QueueChoice):
    assessor: str = ""


@pages.get("/judge")
async def setup_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    choice: Annotated[QueueChoice, Query()],
    assessor: Assessor = "",
) -> Response:
    return await _setup(request, workspace, gate, choice, unquote(assessor))


@pages.post("/judge")
async def start(
    request: Request, workspace: TheWorkspace, gate: TheGate, choice: Annotated[Start, Form()]
) -> Response:
    async def prepare() -> str:
        name = await run_in_threadpool(lambda: workspace.judging.assessor(choice.assessor))
        if choice.queue == "count":
            await draw_sample(
                workspace, gate, choice.filter(), _symptom(workspace, choice), choice.method or None
            )
        return name

    name, problem = await attempt(prepare())
    if not name:
        return await _setup(request, workspace, gate, choice, choice.assessor, problem)
    response = RedirectResponse(link("/judge/queue", choice.query), 303)
    response.set_cookie(_COOKIE, quote(name), httponly=True, samesite="lax")
    return response


@pages.get("/judge/queue")
async def queue_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    choice: Annotated[QueueChoice, Query()],
    assessor: Assessor = "",
) -> Response:
    assessor = unquote(assessor)
    queue, problem = await attempt(_queue(workspace, gate, choice, assessor)) if assessor else (None, None)
    if not queue:
        return await _setup(request, workspace, gate, choice, assessor, problem)
    judging, symptoms = workspace.judging, workspace.questionnaire.symptoms
    symptom = workspace.questionnaire.find(_symptom(workspace, choice))
    own = await run_in_threadpool(judging.verdicts, symptom.id, assessor, choice.verdicts_for)
    place = next((place for place, each in enumerate(queue.sentences) if each.id == choice.at), 0)
    return await render(
        request,
        "queue.html",
        choice=choice,
        assessor=assessor,
        symptom=symptom,
        next_symptom=symptoms[(symptoms.index(symptom) + 1) % len(symptoms)],
        queue=queue,
        upcoming=(queue.sentences[place:] + queue.sentences[:place])[:2],
        own=own,
        last=await run_in_threadpool(workspace.sentences, [each.id for each in own[-1:]]),
        unlearned=await run_in_threadpool(judging.unlearned, symptom.id) if choice.queue == "teach" else None,
        refit_every=REFIT_EVERY,
        usual=USUAL_VERDICTS,
    )


async def _queue(workspace: Workspace, gate: Gate, choice: QueueChoice, assessor: str) -> Queue:
    symptom = _symptom(workspace, choice)
    if choice.queue == "teach":
        return await teaching_queue(workspace, gate, symptom, RANKING_DEPTH)
    if choice.queue == "count":
        # One at a time, so that none can be skipped: the hard ones must count too.
        return await count_queue(workspace, gate, choice.filter(), symptom, assessor, choice.share, 1)
    return await pool(
        workspace, gate, symptom, assessor, choice.system, choice.depth, RANKING_DEPTH, choice.purpose
    )


async def _setup(
    request: Request,
    workspace: Workspace,
    gate: Gate,
    choice: QueueChoice,
    assessor: str,
    problem: Problem | None = None,
) -> Response:
    return await render(
        request,
        "setup.html",
        problem,
        choice=choice,
        assessor=assessor,
        chosen=choice.system if choice.system or problem else [DEFAULT_METHOD, "config1"],
        systems=await gate.quick(choices, workspace, gate),
        assessors=await run_in_threadpool(workspace.judging.assessors),
        filter=await FilterForm.of(workspace, gate, choice.where, choice.since, choice.until),
        refit_every=REFIT_EVERY,
        usual=USUAL_VERDICTS,
    )


def _symptom(workspace: Workspace, choice: QueueChoice) -> str:
    return choice.symptom or workspace.questionnaire.symptoms[0].slug
