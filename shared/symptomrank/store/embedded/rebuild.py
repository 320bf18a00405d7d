"""Vacuum a shard, or build its graph or its codes, on a twin and in another process, so that searches go on meanwhile.

The twin's files are hard links. That is safe while nothing writes to the shard: the optimizer only reads
old segments, and unlinks them. A rebuild that is cut short leaves the shard as it was.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from select import select

import qdrant_edge as edge

from symptomrank.errors import UnavailableError
from symptomrank.store.embedded.disk import require_space
from symptomrank.store.embedded.layout import Aim


def build_twin(path: Path, aim: Aim | None, abandoned: Callable[[], bool]) -> None:
    twin = path.with_suffix(".draft")
    shutil.rmtree(twin, ignore_errors=True)
    try:
        shutil.copytree(path, twin, copy_function=_link_or_copy)
        command = [sys.executable, "-P", "-m", __name__, str(twin), *map(str, aim or ())]
        with subprocess.Popen(command, stdin=subprocess.PIPE, close_fds=False) as worker:
            try:
                while worker.returncode is None and not abandoned():
                    require_space(path)
                    with suppress(subprocess.TimeoutExpired):
                        worker.wait(0.05)
            finally:
                worker.kill()
        if worker.returncode:
            raise UnavailableError(
                "Rewriting the index stopped early, and changed nothing. It needs free memory, "
                "and up to as much free disk space as the index takes."
            )
    except BaseException:
        shutil.rmtree(twin, ignore_errors=True)
        raise


def adopt_twin(path: Path) -> None:
    """The shard must be closed. Once it is moved aside, `tidy` finishes the job, also after a crash."""
    path.rename(path.with_suffix(".old"))
    tidy(path)


def tidy(path: Path) -> None:
    twin, old = path.with_suffix(".draft"), path.with_suffix(".old")
    if old.exists() and not path.exists():
        twin.rename(path)
    for leftover in (twin, old):
        if leftover.exists():
            shutil.rmtree(leftover)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Some file systems have no hard links.
        shutil.copy(source, target)


def _optimize(twin: str, aim: Aim | None) -> None:
    # No thread can watch the host while the engine holds the GIL. SIGIO ends us when its pipe closes.
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    if select([sys.stdin], [], [], 0)[0]:
        sys.exit(1)
    shard = edge.EdgeShard.load(twin, aim.config() if aim else None)
    shard.optimize()
    shard.flush()  # Only this drops the old segments.
    shard.close()


if __name__ == "__main__":
    _optimize(sys.argv[1], Aim(*map(int, sys.argv[2:])) if sys.argv[2:] else None)
