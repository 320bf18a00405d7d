"""Logs and times each request by its route. A URL or an exception's message may hold someone's words."""

import logging
import time
import traceback
from asyncio import CancelledError
from http import HTTPMethod

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from symptomrank_api.problems import problem

_log = logging.getLogger(__name__)
_POLLED = ("/healthz", "/readyz", "/metrics", "/parts/progress")


class AccessLog:
    def __init__(self, app: ASGIApp, requests: Histogram) -> None:
        self._app = app
        self._requests = requests
        # It logs whole URLs, whoever started uvicorn and with whatever options.
        logging.getLogger("uvicorn.access").disabled = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except CancelledError:  # by the server, as it stops
            if not status:
                await problem(503, "The server is stopping. Try again later.")(scope, receive, send_and_note)
        except Exception as error:
            _log.error("%s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            if not status:
                await problem(500, "This is a bug. The server's log says where.")(
                    scope, receive, send_and_note
                )
        seconds = time.perf_counter() - started
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "-"
        route = getattr(scope.get("route"), "path", "-")
        self._requests.labels(method, route, status).observe(seconds)
        if route not in _POLLED or status != 200:
            client = scope["client"][0] if scope.get("client") else "-"
            _log.info("%s %s %s %d %.0f ms", client, method, route, status, seconds * 1000)
        return None
