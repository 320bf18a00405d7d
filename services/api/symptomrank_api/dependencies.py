"""What a route may ask for in its signature. These are async, to spare each request a thread."""

from typing import Annotated

from fastapi import Depends, Query, Request

from symptomrank.filters import Filter
from symptomrank.workspace import Workspace
from symptomrank_api.gate import Gate


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _gate(request: Request) -> Gate:
    gate: Gate = request.app.state.gate
    return gate


async def _filter(
    where: Annotated[
        list[str] | None,
        Query(description='FIELD=VALUE, such as group=insomnia. The same field twice means "or".'),
    ] = None,
    since: Annotated[str | None, Query(description="The first year, month or day, in UTC: 2021-01.")] = None,
    until: Annotated[str | None, Query(description="The last year, month or day.")] = None,
) -> Filter:
    return Filter.of(where, since, until)


TheFilter = Annotated[Filter, Depends(_filter)]
TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheGate = Annotated[Gate, Depends(_gate)]
