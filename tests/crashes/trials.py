"""Interrupt a real command at a seeded moment, run it again, and compare with the undisturbed course."""

import os
import pickle
import random
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from symptomrank import Workspace
from tests.crashes.course import MARKER, State, Step, copy_folder, perform, rankings
from tests.store.hosts import kill_host, wait_for_rest
from tests.store.points import files_with

ROOT = Path(__file__).parents[2]
KILLS = ("kill -9 of the command", "kill -9 of the host", "kill -9 of both", "Ctrl-C")
FULL_DISK = "a full disk"
Strike = Callable[[subprocess.Popen, Path], bool]
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def trial(step: Step, fault: str, seed: int) -> int:
    """Returns the exit status of the interrupted command."""
    if fault == FULL_DISK:
        command = [*OWN_MOUNTS, sys.executable, "-m", __name__]
        with TemporaryDirectory() as mount:
            job = pickle.dumps((step, seed, Path(mount)))
            return int(subprocess.check_output(command, input=job, cwd=ROOT))
    return _trial(step, seed, None, partial(_kill, fault), may_finish=fault == "kill -9 of the host")


def can_fill_a_disk() -> bool:
    """It takes a small file system of our own, which Linux may let a user mount."""
    with suppress(FileNotFoundError), TemporaryDirectory() as mount:
        return not subprocess.run([*OWN_MOUNTS, *_mounting(mount)], capture_output=True).returncode
    return False


@contextmanager
def started(arguments: list, data: Path, **env: str) -> Iterator[subprocess.Popen[str]]:
    """In a process group of its own, as in a terminal."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SYMPTOMRANK_")}
    with subprocess.Popen(
        [sys.executable, "-m", "symptomrank_cli", *arguments],
        env=inherited | {"SYMPTOMRANK_DATA": str(data)} | env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _trial(step: Step, seed: int, disk: Path | None, strike: Strike, may_finish: bool = False) -> int:
    """The moment is counted from the start of the host. If it comes too late to matter, it is halved."""
    delay = random.Random(seed).random() * step.seconds
    for halvings in range(12):
        with TemporaryDirectory(dir=disk) as home:
            data = Path(home) / "data"
            if step.start:
                copy_folder(step.start, data)
            with started(step.arguments, data) as process:
                while process.poll() is None and not (data / "qdrant" / "host.json").exists():
                    time.sleep(0.002)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(delay / 2**halvings)
                struck = process.poll() is None and strike(process, data)
                _, messages = process.communicate(timeout=600)
            assert "Traceback" not in messages, messages
            assert struck or process.returncode == 0, messages
            if struck:
                (Path(home) / "ballast").unlink(missing_ok=True)
                _check_recovery(step, data, finished=process.returncode == 0)
                if process.returncode or may_finish:
                    return process.returncode
    raise AssertionError("The command always ended before the fault.")


def _check_recovery(step: Step, data: Path, finished: bool) -> None:
    """A command that claims success gets no second run."""
    with Workspace(data=data) as workspace:
        if step.arguments[0] == "learn":
            seen = (rankings(workspace, "config1") | rankings(workspace, "learned")).items()
            assert seen in (step.before.rankings.items(), step.after.rankings.items()), "half of a learn"
        if not finished:
            perform(workspace, step.arguments)
        state = State.of(workspace)
    wait_for_rest(data)
    assert state.sentences == step.after.sentences, "other sentences"
    assert state.rankings == step.after.rankings, "other rankings"
    assert not [*data.glob("qdrant/*.draft"), *data.glob("qdrant/*.old")]
    if step.arguments[0] == "forget":
        assert files_with(step.start, MARKER)
        assert files_with(data, MARKER) == []


def _kill(fault: str, process: subprocess.Popen, data: Path) -> bool:
    """Returns whether anything was there to strike."""
    if fault == "kill -9 of the host":
        return kill_host(data)
    os.killpg(process.pid, signal.SIGINT if fault == "Ctrl-C" else signal.SIGKILL)
    if fault == "kill -9 of both":
        kill_host(data)
    return True


def _fill_disk(_: subprocess.Popen, data: Path) -> bool:
    with suppress(OSError), (data.parent / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(2**20))
    return True


def _mounting(mount: object) -> list[str]:
    return ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", str(mount)]


if __name__ == "__main__":
    step, seed, mount = pickle.load(sys.stdin.buffer)
    subprocess.run(_mounting(mount), check=True)
    print(_trial(step, seed, mount, _fill_disk))
