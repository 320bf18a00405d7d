"""Paths as users give them."""

import os
from collections.abc import Sequence
from pathlib import Path

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def expanded(path: str | os.PathLike[str]) -> Path:
    """As in a shell, `~name` is a plain name where there is no such user. `Path.expanduser` raises there."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def as_paths(paths: Paths) -> list[Path]:
    return list(map(expanded, [paths] if isinstance(paths, str | os.PathLike) else paths))


def followed(path: Path) -> Path:
    """With its links followed. Unlike `Path.resolve`, it never raises, even on a link to itself."""
    return Path(os.path.realpath(path))


def key_of(path: Path) -> bytes:
    return os.fsencode(followed(path))
