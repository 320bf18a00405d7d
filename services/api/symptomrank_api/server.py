"""Runs the app."""

import uvicorn

from symptomrank.workspace import Workspace
from symptomrank_api.app import create_app


def serve(workspace: Workspace, host: str = "127.0.0.1", port: int = 8000) -> None:
    uvicorn.run(create_app(workspace), host=host, port=port, access_log=False)
