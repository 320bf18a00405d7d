"""The home page, and the parts that a page loads by itself. No corpus text is shown until it is asked for."""

from collections import Counter

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.workbench.rendering import page_router, render

pages = page_router()


@pages.get("/")
async def home(request: Request, workspace: TheWorkspace) -> Response:
    verdicts = await run_in_threadpool(lambda: workspace.judging.verdicts())
    samples = await run_in_threadpool(workspace.judging.counts.samples)
    return await render(
        request,
        "home.html",
        verdicts=Counter((each.symptom, each.purpose) for each in verdicts),
        sampled={sample.symptom for sample in samples},
    )


@pages.get("/parts/progress")
async def progress(request: Request) -> Response:
    return await render(request, "progress.html")


@pages.get("/parts/top/{id}")
async def top_sentence(request: Request, gate: TheGate, id: str) -> Response:
    return await render(request, "top.html", hits=(await gate.rank(id)).hits[:1])


@pages.get("/parts/estimates/{id}")
async def estimates(request: Request, workspace: TheWorkspace, gate: TheGate, id: str) -> Response:
    counts = workspace.judging.counts
    totals = await gate.quick(lambda: [(sample, counts.total(sample)) for sample in counts.samples(id)])
    return await render(request, "totals.html", totals=totals)
