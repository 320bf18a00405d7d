"""Proof of the key: a bearer header from a program, or a cookie from a browser that has signed in."""

import secrets
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from symptomrank_api.problems import problem

_FORM = Template(Path(__file__).with_name("login.html").read_text(encoding="utf-8"))
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_MOST_SESSIONS = 10_000


class Login:
    def __init__(self, key: str) -> None:
        self._key = key.encode()
        # Other ports of this host get the cookie too, so it says nothing of the key and ends with the process.
        self._cookie_name = f"symptomrank-{secrets.token_hex(4)}"
        self._sessions: dict[bytes, None] = {}
        self.router = APIRouter(include_in_schema=False)
        self.router.get("/login")(self._follow_link)
        self.router.post("/login")(self._sign_in)
        self.router.post("/logout")(self._sign_out)

    def admits(self, request: Request) -> bool:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._is_key(key.encode("latin-1"))
        return self.is_signed_in(request)

    def is_signed_in(self, request: Request) -> bool:
        return self._session(request) in self._sessions

    def challenge(self, request: Request) -> Response:
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
            return _form(f"{path}?{query}" if query else path, 401)
        return problem(
            401, "Send the server's key as `Authorization: Bearer KEY`, or sign in at /login.", _CHALLENGE
        )

    async def _follow_link(self, request: Request, key: str | None = None) -> Response:
        return _form("/", 200) if key is None else await self._sign_in(request, key)

    async def _sign_in(
        self, request: Request, key: Annotated[str, Form()] = "", then: Annotated[str, Form()] = "/"
    ) -> Response:
        if not self._is_key(key.encode(errors="replace")):
            return _form(then, 401, "That is not this server's key.")
        self._sessions.pop(self._session(request), None)
        if len(self._sessions) >= _MOST_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        token = secrets.token_urlsafe()
        self._sessions[_hashed(token.encode())] = None
        # A second slash would lead to another host.
        response = RedirectResponse("/" + then.lstrip("/\\"), 303)
        secure = request.scope["scheme"] == "https"
        # Lax, so that a link from another site needs no key. The guard refuses all else from there.
        response.set_cookie(self._cookie_name, token, httponly=True, samesite="lax", secure=secure)
        return response

    async def _sign_out(self, request: Request) -> Response:
        self._sessions.pop(self._session(request), None)
        response = RedirectResponse("/login", 303)
        response.delete_cookie(self._cookie_name)
        return response

    def _session(self, request: Request) -> bytes:
        return _hashed(request.cookies.get(self._cookie_name, "").encode())

    def _is_key(self, given: bytes) -> bool:
        return secrets.compare_digest(_hashed(given.strip()), _hashed(self._key))


def _hashed(secret: bytes) -> bytes:
    """The time that it takes to compare hashes tells nothing of a secret, not even its length."""
    return sha256(secret).digest()


def _form(then: str, status: int, message: str = "") -> Response:
    return HTMLResponse(_FORM.substitute(then=escape(then), message=message), status, _CHALLENGE)
