"""How clients find a folder's host.

The socket is not in the data folder, whose path may be too long for one, and which must stay easy to copy.
"""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path

_FILE = "host.json"
_LONGEST_TEMPORARY_PATH = 64


@dataclass(frozen=True)
class Address:
    """Equal for one host, even after its socket has moved."""

    socket: str = field(compare=False)
    key: str
    pid: int


def new_socket_path() -> str:
    """In a temporary folder that only its owner can enter. A socket's path has room for about 100 bytes."""
    usual = tempfile.gettempdir()
    fits = len(os.fsencode(usual)) <= _LONGEST_TEMPORARY_PATH and Path(usual).is_dir()
    return f"{tempfile.mkdtemp(prefix='symptomrank-', dir=usual if fits else '/tmp')}/store"


def publish_address(folder: Path, address: Address) -> None:
    (folder / _FILE).write_text(json.dumps([_identity(folder), *astuple(address)]))


def read_address(folder: Path) -> Address | None:
    """None also in a copy of a folder, whose file still names the host of the original."""
    try:
        identity, socket, key, pid = json.loads((folder / _FILE).read_text())
    except (FileNotFoundError, ValueError):
        return None
    return Address(socket, key, pid) if identity == _identity(folder) else None


def withdraw_address(folder: Path, address: Address | None) -> None:
    (folder / _FILE).unlink(missing_ok=True)
    if address:
        with suppress(OSError):
            Path(address.socket).unlink(missing_ok=True)
            Path(address.socket).parent.rmdir()


def _identity(folder: Path) -> str:
    stat = folder.stat()
    return f"{stat.st_dev}:{stat.st_ino}"
