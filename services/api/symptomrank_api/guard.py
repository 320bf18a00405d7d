"""Turns away strangers, other sites' pages and oversized requests, before any route sees them."""

import os
import re

from fastapi import Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from symptomrank.limits import REQUEST_BYTES
from symptomrank.settings import Settings
from symptomrank_api.callers import account_of
from symptomrank_api.login import Login
from symptomrank_api.problems import problem

_OPEN = re.compile(r"/(healthz|readyz|login|logout|static/.*)")
_LOOPBACK = re.compile(r"(localhost\.?|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE)


class Guard:
    def __init__(self, app: ASGIApp, login: Login | None, settings: Settings) -> None:
        self._app = app
        self._login = login
        # A key is set where a proxy stands in front, and a container's port is forwarded. In both cases the
        # account at the other end is not the caller's.
        self._is_local = not settings.api_key
        self._knows_callers = self._is_local and not settings.published_on_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        if self._is_local and not _addressed_to_loopback(request):
            return problem(
                403,
                "This server answers only at localhost, 127.0.0.1 or [::1], and not through a proxy. "
                "Use one of those, or set SYMPTOMRANK_API_KEY.",
            )
        if _from_another_site(request):
            return problem(403, "Pages of other sites may not use this server.")
        request.state.signed_in = bool(self._login and self._login.is_signed_in(request))
        if self._login and not (
            _OPEN.fullmatch(request.scope["path"]) or self._login.admits(request) or self._is_owner(request)
        ):
            return self._login.challenge(request)
        if int(request.headers.get("content-length", 0)) > REQUEST_BYTES:
            return problem(
                413, f"A request may have {REQUEST_BYTES // 2**20} MiB. Use the command for larger files."
            )
        return None

    def _is_owner(self, request: Request) -> bool:
        """X-Forwarded-For would change the client's address, but it has been refused by now."""
        scope = request.scope
        return self._knows_callers and account_of(scope["client"], scope["server"]) == os.geteuid()


def _addressed_to_loopback(request: Request) -> bool:
    """Any site can point its own name at 127.0.0.1, but the Host header gives that away."""
    proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
    return not proxied and bool(_LOOPBACK.fullmatch(request.headers.get("host", "")))


def _from_another_site(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site to loopback and HTTPS, and Origin with all that reads an answer or writes."""
    headers = request.headers
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site == "same-origin":
        return False
    if origin is not None:
        return origin.partition("://")[2].lower() != headers.get("host", "").lower()
    follows_a_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    return site not in (None, "none") and not follows_a_link
