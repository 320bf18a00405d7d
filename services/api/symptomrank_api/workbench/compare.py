"""Systems against judgments: uploads, the table, its plots, and the hits on which two systems differ."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from starlette.concurrency import run_in_threadpool

from symptomrank.evaluation.report import MEASURES, QUALITY_MEASURES, SIGNIFICANCE_LEVEL, Report
from symptomrank.judging.agreement import Rule
from symptomrank.judging.comparison import Disagreement
from symptomrank.judging.queues import POOL_DEPTH
from symptomrank.ledger.uploads import Kind, Upload
from symptomrank.methods import DEFAULT_METHOD
from symptomrank.phrases import counted
from symptomrank.text import digest_of
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.workbench.documents import DisagreementDocument, UploadDocument
from symptomrank_api.workbench.rendering import attempt, page_router, render
from symptomrank_api.workbench.systems import Depth, Systems, choices, rank_ahead

rest, pages = APIRouter(tags=["compare"]), page_router()


@dataclass(frozen=True, slots=True)
class Truth:
    qrels: str | None
    rule: Rule


async def _truth(
    qrels: Annotated[str, Query(description="An upload's name. Without one, the evaluation verdicts.")] = "",
    rule: Rule = "majority",
) -> Truth:
    return Truth(qrels or None, rule)


TheTruth = Annotated[Truth, Depends(_truth)]


async def _report(workspace: TheWorkspace, gate: TheGate, truth: TheTruth, system: Systems) -> Report:
    qrels = await gate.quick(workspace.judging.truth, truth.qrels, truth.rule)
    await rank_ahead(gate, system, sorted({qrel.symptom for qrel in qrels}))
    return await gate.quick(workspace.judging.compare, system, truth.qrels, truth.rule)


TheReport = Annotated[Report, Depends(_report)]


@rest.post("/uploads")
def upload(
    workspace: TheWorkspace,
    kind: Annotated[Kind, Form()],
    file: UploadFile,
    name: Annotated[str, Form()] = "",
    replace: Annotated[bool, Form(description="Without it, another upload of that name is a 409.")] = False,
) -> UploadDocument:
    """Keeps a TREC run or a qrels file under `name`, or its file's name."""
    kept = workspace.judging.uploads.add(kind, name.strip() or file.filename or "", file.file.read(), replace)
    notice = f"Left out {counted(kept.dropped, 'row')} of forgotten writers." if kept.dropped else None
    return UploadDocument(**asdict(kept), notice=notice)


@rest.get("/uploads")
def uploads(workspace: TheWorkspace) -> list[Upload]:
    return workspace.judging.uploads.all()


@rest.delete("/uploads", status_code=204)
def remove_upload(workspace: TheWorkspace, kind: Kind, name: str) -> None:
    workspace.judging.uploads.remove(kind, name)


@rest.get("/comparison")
def comparison(report: TheReport) -> dict[str, Any]:
    """`systems` is what `evaluate --json` prints, with p-values and each symptom's figures."""
    return {"systems": report.document(), "warnings": report.warnings}


@rest.get(
    "/comparison/{plot}.svg", response_class=Response, responses={200: {"content": {"image/svg+xml": {}}}}
)
async def comparison_plot(
    workspace: TheWorkspace,
    gate: TheGate,
    plot: Literal["per-symptom", "precision-recall"],
    report: TheReport,
    dark: bool = False,
    version: Annotated[str, Query(description="Ignored. A browser asks again when it changes.")] = "",
) -> Response:
    def draw() -> str:
        from symptomrank.evaluation.plots import plot_svg

        return plot_svg(report, plot, {each.id: each.name for each in workspace.questionnaire.symptoms}, dark)

    return Response(await gate.quick(draw), media_type="image/svg+xml")


@rest.get("/symptoms/{id}/disagreements", response_model=list[DisagreementDocument])
async def disagreements(
    workspace: TheWorkspace,
    gate: TheGate,
    truth: TheTruth,
    id: str,
    first: str,
    second: str,
    depth: Depth = POOL_DEPTH,
) -> list[Disagreement]:
    """The hits that only one of two systems has in its top `depth`."""
    await rank_ahead(gate, [first, second], [id])
    return await gate.quick(
        workspace.judging.disagreements, id, first, second, depth, truth.qrels, truth.rule
    )


@pages.get("/compare")
async def compare_page(
    request: Request, workspace: TheWorkspace, gate: TheGate, truth: TheTruth, system: Systems = ()
) -> Response:
    kept = await run_in_threadpool(uploads, workspace)
    judged = bool(await run_in_threadpool(workspace.judging.truth))
    is_asked = bool(system) or "qrels" in request.query_params
    ready = is_asked and (judged or truth.qrels is not None)
    report, problem = await attempt(_report(workspace, gate, truth, system)) if ready else (None, None)
    return await render(
        request,
        "compare.html",
        problem,
        systems=await gate.quick(choices, workspace, gate),
        chosen=system if is_asked else [DEFAULT_METHOD, "config1"],
        truth=truth,
        judged=judged,
        uploads=kept,
        report=report,
        version=report and digest_of([report.document(), report.precision]),
        measures=MEASURES,
        quality=QUALITY_MEASURES,
        level=SIGNIFICANCE_LEVEL,
    )


@pages.get("/compare/disagreements")
async def disagreements_page(
    request: Request,
    workspace: TheWorkspace,
    gate: TheGate,
    truth: TheTruth,
    symptom: str | None = None,
    first: str = DEFAULT_METHOD,
    second: str = "config1",
    depth: Depth = POOL_DEPTH,
    labels: bool = False,
) -> Response:
    """The labels are shown only on request, and then with no way on to the pool, which is judged blind."""
    found = workspace.questionnaire.find(symptom or workspace.questionnaire.symptoms[0].id)
    rows, problem = await attempt(disagreements(workspace, gate, truth, found.slug, first, second, depth))
    return await render(
        request,
        "disagreements.html",
        problem,
        rows=rows,
        labels=labels,
        systems=await gate.quick(choices, workspace, gate),
        symptom=found,
        first=first,
        second=second,
        depth=depth,
        truth=truth,
    )
