"""The cost of a whole command, from its start to its exit, with every process that it starts."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import NamedTuple

import psutil

COMMAND = [sys.executable, "-m", "symptomrank_cli"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Resident memory, mapped files included, summed over the processes, and sampled five times a second."""
    output: str


def measure(command: Sequence[object], env: Mapping[str, str]) -> Cost:
    peak, ended = 0, Event()

    def watch(root: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (root, *root.children(recursive=True))))

    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start, cpu_before = time.perf_counter(), _children_cpu()
        with psutil.Popen(
            list(map(str, command)), env={**os.environ, **env}, stdout=output, stderr=errors
        ) as run:
            Thread(target=watch, args=[run], daemon=True).start()
        seconds = time.perf_counter() - start
        ended.set()
        output.seek(0)
        errors.seek(0)
        if run.returncode:
            raise SystemExit(f"{subprocess.list2cmdline(run.args)} failed:\n{errors.read()}")
        return Cost(seconds, _children_cpu() - cpu_before, peak, output.read())


def disk_bytes(folder: Path) -> int:
    """By blocks, since Qdrant's files are sparse."""
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
