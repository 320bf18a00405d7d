"""The host of a data folder that a test made."""

import fcntl
import os
import signal
import time
from contextlib import contextmanager, suppress

import psutil

from symptomrank.store.embedded.address import read_address


def kill_host(data):
    """Returns whether there was one."""
    address = read_address(data / "qdrant")
    if address is None or not is_held(data):
        return False
    with suppress(ProcessLookupError):
        os.kill(address.pid, signal.SIGKILL)
    return True


@contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        while psutil.Process(pid).status() != psutil.STATUS_STOPPED:
            time.sleep(0.001)
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def is_held(data):
    try:
        wait_for_rest(data, fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def wait_for_rest(data, flags=0):
    """Until no host holds the folder."""
    with suppress(FileNotFoundError), (data / "qdrant" / "host.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_SH | flags)
