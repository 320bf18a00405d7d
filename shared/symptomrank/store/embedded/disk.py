"""The engine writes through memory maps, where a full disk is a SIGBUS and not an error."""

import shutil
from pathlib import Path

from symptomrank.errors import UnavailableError

_RESERVE = 16 * 2**20


def require_space(folder: Path, size: int = 0) -> None:
    free = shutil.disk_usage(folder).free
    if free < _RESERVE + size:
        raise UnavailableError(
            f"The data folder's disk is full ({free / 2**20:.0f} MB left). Free some space, and run this again."
        )
