"""Puts the routes, the page and the guard together."""

from fastapi import FastAPI

from symptomrank.workspace import Workspace
from symptomrank_api import problems, routes, workbench
from symptomrank_api.gate import Gate


def create_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(title="symptomrank")
    app.state.workspace, app.state.gate = workspace, Gate(workspace)
    problems.install(app)
    app.include_router(routes.router)
    workbench.install(app)
    return app
