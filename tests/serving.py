"""Real servers for tests, on free loopback ports."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from symptomrank.workspace import Workspace
from symptomrank_api.app import create_app
from symptomrank_api.server import listen, make_server, url_of


@contextmanager
def serving(workspace: Workspace) -> Iterator[str]:
    """In a thread, with no warm-up. Yields the address, such as `http://127.0.0.1:50123`."""
    server = make_server(create_app(workspace))
    with listen(workspace.settings, "127.0.0.1", 0) as listener:
        url = url_of(listener)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def running(arguments: Sequence[str], env: Mapping[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """A command that lasts until it is stopped, with no settings but those in `env`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SYMPTOMRANK_")}
    command = [sys.executable, "-m", "symptomrank_cli", *arguments]
    with log.open("wb") as file:
        process = subprocess.Popen(command, env=inherited | dict(env), stdout=file, stderr=file)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()


def announced_url(process: subprocess.Popen[bytes], log: Path) -> str:
    """Waits for a running `serve` to say where it listens."""
    while not (found := re.search(r"Serving .* at (http://\S+) ", log.read_text())):
        assert process.poll() is None, log.read_text()
        time.sleep(0.05)
    return found[1]
