"""Cuts a writing into sentences with sentencex, allowing for how people type online."""

import re
from collections.abc import Iterable, Iterator

import sentencex

from symptomrank.formats.cleaning import decode_entities, tidy

_WRAPPED_WIDTH = 50
_PARAGRAPH = 100_000  # bounds the memory for a file that is one endless paragraph
# sentencex never cuts inside brackets, and would take ":(" for an opening one.
_EMOTICON_MOUTH = re.compile(r"(?:(?<=[:;=])|(?<=[:;=][-']))[()\[\]]")
# Its time grows with the square of the length where quotes are left open.
_WINDOW = 4000


def split(text: str) -> list[str]:
    paragraphs = unwrap(decode_entities(text).splitlines())
    return [sentence for paragraph in paragraphs for sentence in _segment(paragraph)]


def unwrap(lines: Iterable[str]) -> Iterator[str]:
    """A line break ends a sentence, unless a long line goes on in lower case, as wrapped prose does."""
    paragraph: list[str] = []
    size = 0
    for line in map(tidy, lines):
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


def _segment(paragraph: str) -> Iterator[str]:
    masked = _EMOTICON_MOUTH.sub("*", paragraph)
    start = at = 0
    while at < len(paragraph):
        window, end = masked[at : at + _WINDOW], at
        # The window's last piece may go on past it, so the next window reads it again.
        for piece in sentencex.segment("en", window)[:-1]:
            end += len(piece)
            if sentence := paragraph[start:end].strip():
                yield sentence
            start = end
        at = max(end, at + _WINDOW // 2) if at + _WINDOW < len(paragraph) else len(paragraph)
    if sentence := paragraph[start:].strip():
        yield sentence
