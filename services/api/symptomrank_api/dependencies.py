"""What a route may ask for in its signature. These are async, to spare each request a thread."""

from typing import Annotated

from fastapi import Depends, Request

from symptomrank.workspace import Workspace
from symptomrank_api.gate import Gate


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _gate(request: Request) -> Gate:
    gate: Gate = request.app.state.gate
    return gate


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheGate = Annotated[Gate, Depends(_gate)]
