"""Puts the routes, the page and the guard together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware import Middleware
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from symptomrank.limits import REQUEST_BYTES
from symptomrank.workspace import Workspace
from symptomrank_api import monitoring, problems, routes, workbench
from symptomrank_api.access_log import AccessLog
from symptomrank_api.gate import Gate
from symptomrank_api.guard import Guard
from symptomrank_api.headers import SecurityHeaders
from symptomrank_api.keys import key_of
from symptomrank_api.login import Login
from symptomrank_api.metrics import Metrics
from symptomrank_api.parameters import refuse_unknown


def create_app(workspace: Workspace) -> FastAPI:
    key, metrics = key_of(workspace), Metrics(workspace)
    login = Login(key) if key else None
    app = FastAPIOffline(
        title="symptomrank",
        version=version("symptomrank"),
        summary=f"Sentences ranked for each item of: {workspace.questionnaire.title}. For research, not diagnosis.",
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True, "syntaxHighlight": False},
        # Spans and error reports would carry queries.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        responses={"default": problems.DOCUMENTED},
        # The second only gives the docs their Authorize button. The guard does the checking.
        dependencies=[Depends(refuse_unknown), *([Depends(HTTPBearer(auto_error=False))] if login else [])],
        middleware=[
            Middleware(SecurityHeaders),
            Middleware(AccessLog, metrics.requests),
            Middleware(Guard, login, workspace.settings),
            Middleware(RequestBodyLimitMiddleware, REQUEST_BYTES),  # for bodies that state no length
        ],
        exception_handlers=dict.fromkeys(problems.EXPECTED, problems.answer),
    )
    app.state.workspace, app.state.gate, app.state.metrics = workspace, Gate(workspace), metrics
    app.include_router(routes.router)
    app.include_router(monitoring.router)
    if login:
        app.include_router(login.router)
    workbench.install(app)
    return app
