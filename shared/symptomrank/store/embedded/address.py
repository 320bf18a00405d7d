"""How clients find a folder's host.

The socket is not in the data folder, whose path may be too long for one, and which must stay easy to copy.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock


class Address(NamedTuple):
    socket: str
    key: str


def host_lock(folder: Path) -> FileLock:
    return FileLock(folder / "host.lock", blocking=False, mode=0o600)


def write_address(folder: Path, address: Address) -> None:
    draft = folder / "host.json.new"
    draft.write_text(json.dumps([_identity(folder), *address]))
    draft.replace(folder / "host.json")


def read_address(folder: Path) -> Address | None:
    """None also in a copy of a folder, whose file still names the host of the original."""
    try:
        identity, socket, key = json.loads((folder / "host.json").read_text())
    except (FileNotFoundError, ValueError):
        return None
    return Address(socket, key) if identity == _identity(folder) else None


def remove_address(folder: Path) -> None:
    (folder / "host.json").unlink(missing_ok=True)


def _identity(folder: Path) -> str:
    stat = os.stat(folder)
    return f"{stat.st_dev}:{stat.st_ino}"
