"""The server's key: the one that is set, or else one that is made once and kept in the data folder."""

import fcntl
import os
import secrets
from functools import partial
from pathlib import Path

from symptomrank.errors import InputError
from symptomrank.workspace import Workspace

_SHORTEST = 16


def key_of(workspace: Workspace) -> str | None:
    """None only where the text is declared public."""
    settings = workspace.settings
    if settings.api_key:
        return _checked(settings.api_key.get_secret_value(), "SYMPTOMRANK_API_KEY", "Unset it")
    if settings.access == "public":
        return None
    workspace.parts.db.create()
    path = settings.data / "api.key"
    return _checked(_kept(path), f"The key in {path}", "Delete the file")


def _kept(path: Path) -> str:
    try:
        with open(
            path, "a+", encoding="utf-8", errors="replace", opener=partial(os.open, mode=0o600)
        ) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if not (key := file.read()):
                print(key := secrets.token_urlsafe(), file=file)
            return key
    except OSError as error:
        raise InputError(f"Can't keep a key in {path}: {error.strerror}. Set SYMPTOMRANK_API_KEY.") from None


def _checked(key: str, name: str, remedy: str) -> str:
    if len(key.strip()) < _SHORTEST:
        raise InputError(
            f"{name} has fewer than {_SHORTEST} characters, so it could be guessed. "
            f"{remedy} to have one made, or use what `openssl rand -hex 32` prints."
        )
    return key.strip()
