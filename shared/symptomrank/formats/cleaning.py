"""The one form that a sentence's text takes, whatever file it came from."""

import html
import re
from html.entities import html5

# Only those that end in ";": html.unescape alone eats the "&not" of "toast&nothing".
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff]")
_SURROGATES = re.compile(r"[\ud800-\udfff]")


def decode_entities(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


def tidy(text: str) -> str:
    """Runs of white space and control characters become one space; half a surrogate pair, U+FFFD."""
    if text.isprintable() and "  " not in text:  # The only printable white space is the space.
        return text.strip()
    return " ".join(_SURROGATES.sub("\ufffd", _CONTROLS.sub(" ", text)).split())
