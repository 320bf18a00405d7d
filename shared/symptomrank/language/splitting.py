"""Cuts a paragraph into sentences with sentencex, allowing for how people type about themselves.

sentencex is shown a copy of the same length, in which what would mislead it is masked.
"""

import re
from collections.abc import Callable, Iterator

import sentencex

Fits = Callable[[str], bool]
"""Whether the encoder reads the whole of a text."""

_Mask = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]

# It never cuts inside quotes or brackets. So a mark stays only if it is clearly one of a pair.
_QUOTATION = (
    r"""(?<!\w)(?:"[^"]{1,600}"|[“„][^“”]{1,600}[”“](?!\w)"""
    r"|['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){1,600}(?<=[.!?])['’](?!\w))"
)
_ANY_LANGUAGE: list[_Mask] = [
    (re.compile(r"[()\[\]](?:(?<=[:;=].)|(?<=[:;=][-'].))"), lambda mouth: "*"),
    (re.compile(r">!|!<|>\.[<>]"), lambda spoiler_or_face: "*" * len(spoiler_or_face[0])),
    (re.compile(r"['’´`](?<=\w.)(?=\w)"), lambda apostrophe: "z"),
    (re.compile(rf"""(?=["“„'‘’´`])(?:({_QUOTATION})|.)"""), lambda mark: mark[1] or "*"),
    # Markdown's closing marks, and those just masked, go with the sentence that they close.
    (re.compile(r"([.!?])([*_~]{1,4})(?= |$)"), lambda end: end[2] + end[1]),
    (re.compile(r"([!?][!?] )\w"), lambda start: start[1] + "Z"),
]
# Ordinary words that it takes for abbreviations, mostly of American states. "no. 5" still is one.
_WORDS = (
    "me|(?:no|art|fig)(?!\\. \\d)|ok|ill|may|miss|fed|med|op|id|con|arc|ma|pa|la|bros|ref|reps?|exec|phd|"
    "btw|plz|bs|min|sec|hr|mph|lb|oz|i|(?-i:[urk])"
)
# After "...", writers often go on with the same sentence, but seldom with one of these.
_OPENERS = "i|im|ive|my|it|its|he|she|we|you|they|the|this|that|there|what|why|how"
_ENGLISH: list[_Mask] = [
    (re.compile(rf"(?:^| )(?:{_WORDS})(?=\.+ )", re.IGNORECASE), lambda word: "z" * len(word[0])),
    (
        re.compile(
            rf"((?<!\.)\.\.+|…) ((?:{_OPENERS})(?:z(?:m|s|d|ve|ll|re))?\b|(?-i:[A-Z]))", re.IGNORECASE
        ),
        lambda start: f"{'.':z>{len(start[1])}} {'Z' * len(start[2])}",
    ),
]
# Its time grows with the square of the length where brackets are left open.
_WINDOW = 4000

_PIECE = 300
"""Characters. A vector of a much longer text says little about any one thing in it."""
_PAUSES = [
    re.compile(pause) for pause in (r"[.!?…;:]\W? ", r"[,、，] ?", r" (?=(?:and|but|so|because) )", " ")
]


def split(paragraph: str, language: str = "en", fits: Fits | None = None) -> Iterator[str]:
    """Takes one line, with single spaces. A sentence that doesn't fit is cut at its pauses."""
    for sentence in _segment(paragraph, language):
        if fits is None or fits(sentence):
            yield sentence
        else:
            yield from _pieces(sentence, fits)


def _segment(paragraph: str, language: str) -> Iterator[str]:
    masked = paragraph
    for pattern, mask in _ANY_LANGUAGE + _ENGLISH if language == "en" else _ANY_LANGUAGE:
        masked = pattern.sub(mask, masked)
    start = at = 0
    while at < len(paragraph):
        window, end = masked[at : at + _WINDOW], at
        # The window's last piece may go on past it, so the next window reads it again.
        for piece in sentencex.segment(language, window)[:-1]:
            end += len(piece)
            if sentence := paragraph[start:end].strip():
                yield sentence
            start = end
        at = max(end, at + _WINDOW // 2) if at + _WINDOW < len(paragraph) else len(paragraph)
    if sentence := paragraph[start:].strip():
        yield sentence


def _pieces(text: str, fits: Fits) -> Iterator[str]:
    """Halves it at the strongest pause near the middle, and so on."""
    middle, reach = len(text) // 2, min(len(text) // 4, _PIECE // 3)
    pauses = (
        found.end() for pause in _PAUSES for found in pause.finditer(text, middle - reach, middle + reach)
    )
    cut = next(pauses, middle)
    for half in (text[:cut].strip(), text[cut:].strip()):
        if len(half) == 1 or (half and len(half) <= _PIECE and fits(half)):
            yield half
        elif half:
            yield from _pieces(half, fits)
