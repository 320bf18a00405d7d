"""Proof of the key: a bearer header from a program, or a cookie from a browser that has logged in."""

import secrets
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import SecretStr

from symptomrank_api.headers import POLICY
from symptomrank_api.problems import problem

_FORM = Template(Path(__file__).with_name("login.html").read_text(encoding="utf-8"))
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Login:
    def __init__(self, key: SecretStr) -> None:
        self._key = key.get_secret_value().strip().encode()
        # Other ports of this host get the cookie too, so it says nothing of the key and ends with the process.
        self._cookie_name, self._token = f"symptomrank-{secrets.token_hex(4)}", secrets.token_urlsafe()
        self.router = APIRouter(include_in_schema=False)
        self.router.get("/login")(self._show_form)
        self.router.post("/login")(self._log_in)

    def admits(self, request: Request) -> bool:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(key.encode("latin-1").strip(), self._key)
        return _same(request.cookies.get(self._cookie_name, "").encode(), self._token.encode())

    def challenge(self, request: Request) -> Response:
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
            return _form(f"{path}?{query}" if query else path, 401)
        return problem(
            401, "Send the server's key as `Authorization: Bearer KEY`, or log in at /login.", _CHALLENGE
        )

    async def _show_form(self) -> Response:
        return _form("/", 200)

    async def _log_in(
        self, request: Request, key: Annotated[str, Form()] = "", then: Annotated[str, Form()] = "/"
    ) -> Response:
        if not _same(key.strip().encode(errors="replace"), self._key):
            return _form(then, 401, "That is not this server's key.")
        # A second slash would lead to another host.
        response = RedirectResponse("/" + then.lstrip("/\\"), 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(self._cookie_name, self._token, httponly=True, samesite="strict", secure=secure)
        return response


def _same(given: bytes, secret: bytes) -> bool:
    """In constant time. Hashing first hides the secret's length too."""
    return bool(given) and secrets.compare_digest(sha256(given).digest(), sha256(secret).digest())


def _form(then: str, status: int, message: str = "") -> Response:
    headers = _CHALLENGE | {"Content-Security-Policy": f"{POLICY}; style-src 'unsafe-inline'"}
    return HTMLResponse(_FORM.substitute(then=escape(then), message=message), status, headers)
