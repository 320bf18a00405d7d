"""Listens at once, and warms up meanwhile."""

import logging
import socket
import sys
from ipaddress import ip_address
from threading import Thread
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from symptomrank.errors import InputError, SymptomRankError
from symptomrank.learning.heads import solver_threads
from symptomrank.limits import RANKING_DEPTH
from symptomrank.settings import Settings
from symptomrank.workspace import Workspace
from symptomrank_api.app import create_app
from symptomrank_api.keys import key_of

_HEAD_BYTES = 2**20
_log = logging.getLogger(__name__)


def serve(workspace: Workspace, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Runs until Ctrl-C or SIGTERM."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger(__package__).setLevel(logging.INFO)
    # While a thread computes in Python, a cached ranking waits this long after each of its SQLite calls.
    sys.setswitchinterval(0.0005)
    with listen(workspace.settings, host, port) as listener:
        app = create_app(workspace)
        server = make_server(app)
        sentences, url = workspace.status().sentences, url_of(listener)
        _log.info("Serving %s sentences at %s (API: %s/docs). Ctrl-C stops it.", f"{sentences:,}", url, url)
        if not workspace.settings.api_key and (key := key_of(workspace)):
            _log.info("Whoever has this link can read the corpus. Sign in: %s/login?key=%s", url, quote(key))
        warming = Thread(target=_warm_up, args=(workspace, server), daemon=True)
        warming.start()
        try:
            server.run([listener])
        except KeyboardInterrupt:
            # A slow ranking could run, and spend, for minutes more. Only an interrupted exit ends it.
            if app.state.gate.abandoned_work:
                raise
        warming.join()


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = str(socket.getaddrinfo(host, None, family)[0][4][0])
        if not (ip_address(address).is_loopback or settings.api_key or settings.published_on_loopback):
            raise InputError(
                f"Other machines could reach {host}. Set SYMPTOMRANK_API_KEY, or serve on 127.0.0.1."
            )
        listener = socket.create_server((address, port), family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        raise InputError(
            f"Can't listen on {host}, port {port}: {error}. Give another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # httptools takes headers of any size, yet refuses a URL that holds the longest query.
        http="h11",
        h11_max_incomplete_event_size=_HEAD_BYTES,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def _warm_up(workspace: Workspace, server: uvicorn.Server) -> None:
    """One symptom at a time, so that an early caller never waits for them all."""
    try:
        for symptom in workspace.questionnaire.symptoms:
            if not server.should_exit:
                workspace.rank(symptom.id)
        if not server.should_exit:
            workspace.search(
                "warm", RANKING_DEPTH
            )  # So deep a search scans, which maps the index into memory.
            for _ in range(3):  # The encoder compiles for each length of text, on whichever core is free.
                workspace.parts.embedding.encoder.encode(["warm " * words for words in range(1, 31)])
            workspace.fields()  # The page lists them, which takes seconds in a large index.
            solver_threads()  # or the first refit would wait for it
    except SymptomRankError as error:
        _log.warning("%s", error)
