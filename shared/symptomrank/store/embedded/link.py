"""One connection to a folder's host, which is started if there is none."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from symptomrank.errors import UnavailableError
from symptomrank.store.embedded.address import Address, read_address
from symptomrank.store.embedded.watchdog import hung_up_if_stopped, is_stopped

_SECONDS_TO_CONNECT = 30


class Link(NamedTuple):
    connection: Connection
    host: Address
    folder: Path

    def ask(self, request: object) -> Any:
        with hung_up_if_stopped(self.connection, self.folder, self.host.pid):
            self.connection.send(request)
            return self.connection.recv()


def connect(folder: Path) -> Link:
    deadline, complaint = time.monotonic() + _SECONDS_TO_CONNECT, None
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        while (link := _join(folder)) is None:
            if complaint:
                raise UnavailableError(f"The embedded store in {folder} can't start: {complaint}")
            if time.monotonic() > deadline:
                raise UnavailableError(
                    f"{folder} is held by a process that can't be reached, perhaps in another container. "
                    "Stop it, or share a Qdrant server through SYMPTOMRANK_QDRANT_URL."
                )
            complaint = _start_host(folder)
    except OSError as error:
        raise UnavailableError(f"The embedded store in {folder} can't start: {error.strerror}.") from None
    return link


def _join(folder: Path) -> Link | None:
    if not (address := read_address(folder)):
        return None
    if is_stopped(folder, address.pid):
        raise UnavailableError(
            f"The embedded store's process is stopped. To let it go on, run: kill -CONT {address.pid}"
        )
    with suppress(OSError, EOFError, AuthenticationError), ExitStack() as on_failure:
        with socket.socket(socket.AF_UNIX) as line:
            line.setblocking(True)
            line.connect(address.socket)
            connection = on_failure.enter_context(Connection(line.detach()))
        with hung_up_if_stopped(connection, folder, address.pid):
            answer_challenge(connection, address.key.encode())
            deliver_challenge(connection, address.key.encode())
            connection.recv()  # Only once it greets us will the host stay.
        on_failure.pop_all()
        return Link(connection, address, folder)
    return None


def _start_host(folder: Path) -> str | None:
    """Waits until it listens, finds that another host holds the lock, or fails. Returns its last error."""
    imports = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    host = subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-m", f"{__package__}.host"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": imports, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        # Out of reach of Ctrl-C in our terminal, since other commands may be using it.
        start_new_session=True,
    )
    Thread(target=host.wait, daemon=True).start()
    assert host.stderr
    with host.stderr:
        complaints = host.stderr.read().splitlines()
    return complaints[-1] if complaints else None
