"""The names that users give to assessors and uploads."""

from symptomrank.errors import InputError

NAME_CHARACTERS = 80


def checked_name(name: str, of: str) -> str:
    """Spaces are tidied, so that a stray one doesn't make a second assessor."""
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_CHARACTERS or not name.isprintable():
        raise InputError(f"The name of {of} must be 1 to {NAME_CHARACTERS} printable characters.")
    return name
