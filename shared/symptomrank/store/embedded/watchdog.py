"""Tells a host that is stopped from one that is slow. No time limit can: a large scan takes minutes."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Event, Thread

_SECONDS = 1.0


def is_stopped(folder: Path, pid: int) -> bool:
    import psutil

    with suppress(psutil.Error, OSError):
        host = psutil.Process(pid)
        # By its working directory, since another process may have got a dead host's number.
        return host.status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP) and folder.samefile(
            host.cwd()
        )
    return False


@contextmanager
def hung_up_if_stopped(connection: Connection, folder: Path, pid: int) -> Iterator[None]:
    """Whatever waits on the connection then fails as if the host had died."""
    done = Event()
    line = socket.fromfd(connection.fileno(), socket.AF_UNIX, socket.SOCK_STREAM)

    def watch() -> None:
        while not done.wait(_SECONDS):
            if is_stopped(folder, pid):
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

    with line:
        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()
