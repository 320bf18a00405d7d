"""The names that users give to assessors and uploads."""

from collections.abc import Sequence
from unicodedata import normalize

from symptomrank.errors import InputError

NAME_CHARACTERS = 80


def checked_name(name: str, of: str) -> str:
    """Spaces are tidied, so that a stray one doesn't make a second assessor."""
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_CHARACTERS or not name.isprintable():
        raise InputError(f"The name of {of} must be 1 to {NAME_CHARACTERS} printable characters.")
    return name


def assessor_name(name: str, known: Sequence[str]) -> str:
    """As first spelt, since a capital or another keyboard's accent must not give one person a second vote."""
    name = checked_name(name, "an assessor")
    if name in known:
        return name
    return next((each for each in known if _folded(each) == _folded(name)), normalize("NFC", name))


def _folded(name: str) -> str:
    return normalize("NFKC", normalize("NFKC", name).casefold())
