"""A real server for tests, on a free loopback port."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from symptomrank.workspace import Workspace
from symptomrank_api.app import create_app


@contextmanager
def serving(workspace: Workspace) -> Iterator[str]:
    """Yields the address, such as `http://127.0.0.1:50123`."""
    server = uvicorn.Server(uvicorn.Config(create_app(workspace), log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
