"""A Compose project of the tests' own, driven as its user would."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import httpx

from tests.compose_tool import compose_command

ROOT = Path(__file__).parents[2]
NAME = "symptomrank-test"


def until(condition, seconds=900):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if result := condition():
                return result
        time.sleep(0.5)
    raise TimeoutError


class Project:
    def __init__(self, clone, files, variables):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._clone = clone
        self._files = [f"--file=docker-compose{each}.yml" for each in ("", *files)]
        self._env = os.environ | {"CORPUS": "", "PORT": str(port), "SCHEDULE": "* * * * *"} | variables
        self.api = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        self("down", "--volumes", "--remove-orphans")

    def __call__(self, *arguments, check=True):
        """Returns what it printed: on stdout alone for `exec`."""
        done = subprocess.run(
            [*compose_command(), "--project-name", NAME, *self._files, *arguments],
            cwd=self._clone,
            env=self._env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stdout[-2000:] + done.stderr[-4000:]
        return done.stdout if arguments[0] == "exec" else done.stdout + done.stderr

    def command(self, *arguments, check=True):
        return self("exec", "-T", "api", "symptomrank", *arguments, check=check)

    def start(self):
        """With a corpus. Signs in by the link in the log."""
        self("up", "--build", "--detach")
        link = until(lambda: re.search(r"Sign in: http://localhost(\S+)", self("logs", "api")))[1]
        assert until(lambda: self.api.get("/status")).status_code == 401
        assert self.api.get(f"http://127.0.0.1{link}").status_code == 303

    def status(self):
        return self.api.get("/status").json()

    def wait_for_index(self):
        until(lambda: (status := self.status())["complete"] and status["sentences"])

    def files_with(self, marker, service="qdrant", folder="/qdrant"):
        search = 'grep -rlF "$0" "$1"; echo searched'
        *files, last = self("exec", "-T", service, "sh", "-c", search, marker, folder).splitlines()
        assert last == "searched"
        return files

    @contextmanager
    def polled(self, *paths):
        """Yields a list that gains the status of each answer, or the error where there was none."""
        answers, done = [], Event()

        def poll():
            while not done.wait(0.5):
                for path in paths:
                    try:
                        answers.append(self.api.get(path).status_code)
                    except httpx.TransportError as error:
                        answers.append(repr(error))

        (thread := Thread(target=poll)).start()
        try:
            yield answers
        finally:
            done.set()
            thread.join()

    def close(self):
        self.api.close()
        self("down", "--volumes")
