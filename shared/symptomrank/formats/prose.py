"""A writing's text as paragraphs of the writer's own words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from symptomrank.formats.cleaning import decode_entities, tidy

_WRAPPED_WIDTH = 50
_PARAGRAPH = 100_000  # bounds the memory for a file that is one endless paragraph

_PLACEHOLDER = re.compile(r"\\?\[ ?(?i:removed|deleted)(?: by [\w ]{1,40})?\\?\]|N/?A|#N/A")
# Not a spoiler (">!"), a face (">.<", ">:(") or a sign (">=").
_QUOTED = re.compile(r"(?:>|&gt;)(?![!=]|[._]+[<>]|:[-(\[)])")
_AMOUNT = re.compile(r"> ?\d")
# Reddit's dumps escape these twice.
_SPACER = re.compile(r"&(?:#x200b|#8203|nbsp);|[\u200b\u2060\u2800\u3164]", re.IGNORECASE)
_JOINERS = " \u200c\u200d\u200e\u200f\xad"
_LINK = re.compile(
    r"(!?)\[((?:[^\[\]]|\[[^\[\]]{0,100}\]){0,500})\] ?"
    r"""\((?:https?:|mailto:|www\.|giphy\||[/#])(?:[^()\s]|\([^()\s]{0,200}\)){0,2000}(?: "[^"]{0,200}")?\)"""
)


def is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.fullmatch(text) is not None


def paragraphs(text: str, left_out: Counter[str]) -> Iterator[str]:
    lines = decode_entities(text).splitlines()
    if len(lines) == 1 and _AMOUNT.match(lines[0]):  # A survey's answer: ">8 hours".
        return iter([tidy(lines[0])])
    return _unwrap(_own_words(line, left_out) for line in lines)


def paragraphs_of_lines(lines: Iterable[str], left_out: Counter[str]) -> Iterator[str]:
    return _unwrap(_own_words(decode_entities(line), left_out) for line in lines)


def _own_words(line: str, left_out: Counter[str]) -> str:
    line = tidy(line)
    if line and ("&" in line or not line.isascii()):
        line = _SPACER.sub(" ", line)
        if not (line := tidy(line) if line.strip(_JOINERS) else ""):
            left_out["invisible spacer"] += 1
    if _QUOTED.match(line):
        left_out["quoted line"] += 1
        return ""
    if is_placeholder(line):
        left_out["placeholder"] += 1
        return ""
    return tidy(_LINK.sub(lambda link: "" if link[1] else link[2], line)) if "]" in line else line


def _unwrap(lines: Iterable[str]) -> Iterator[str]:
    """A line break ends a sentence, unless a long line goes on in lower case, as wrapped prose does."""
    paragraph: list[str] = []
    size = 0
    for line in lines:
        if paragraph and not (
            len(paragraph[-1]) >= _WRAPPED_WIDTH and line[:1].islower() and size < _PARAGRAPH
        ):
            yield " ".join(paragraph)
            paragraph, size = [], 0
        if line:
            paragraph.append(line)
            size += len(line)
    if paragraph:
        yield " ".join(paragraph)
