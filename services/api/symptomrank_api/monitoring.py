"""The routes that an operator polls."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from symptomrank.errors import SymptomRankError, UnavailableError
from symptomrank.ledger.status import Status
from symptomrank_api.dependencies import TheWorkspace

router = APIRouter(tags=["Monitoring"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/status")
def status(workspace: TheWorkspace) -> Status:
    """What is indexed and learned, and how the last index run went."""
    return workspace.status()


@router.get("/healthz", summary="Liveness")
async def healthz() -> Health:
    """Needs no key."""
    return Health()


@router.get("/readyz", summary="Readiness")
def readyz(workspace: TheWorkspace) -> Health:
    """503 while the store is down. Needs no key."""
    try:
        workspace.ping()
    except SymptomRankError:
        # The cause names paths and addresses, and anyone may ask here.
        raise UnavailableError("The store can't be used now. A request to /search says why.") from None
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """The index, its last run and the requests so far, for Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
