"""Whether a file is still being written."""

import os
import time
from contextlib import suppress
from pathlib import Path

from symptomrank.ledger.files import Fingerprint

_STILL_SECONDS = 0.5


def fingerprint(path: Path) -> Fingerprint:
    """Blank for a file that is not there: reading it says why."""
    try:
        stat = path.stat()
    except OSError:
        return Fingerprint()
    # Two writes within one tick of the file system's clock look alike, so let the tick pass.
    _wait(stat.st_ctime_ns, 0.02 if stat.st_ctime_ns % 10**9 else 2.0)
    return Fingerprint(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def holds_still(path: Path, seen: Fingerprint) -> bool:
    """Waits a moment, if the file was written that lately."""
    _wait(seen.changed or 0, _STILL_SECONDS)
    return fingerprint(path) == seen


def ends_a_line(path: Path, size: int) -> bool:
    with suppress(OSError), path.open("rb", buffering=0) as file:
        return os.pread(file.fileno(), min(2, size), max(0, size - 2)).rstrip(b"\0")[-1:] in b"\r\n"
    return True


def _wait(since_ns: int, seconds: float) -> None:
    if 0 <= (age := time.time() - since_ns / 1e9) < seconds:
        time.sleep(seconds - age)
