"""Whether a sentence speaks of its writer: the paper's filter, and our own rule. Both are for English."""

import re

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|myself|we|us|our|ourselves)\b", re.IGNORECASE)
_I = re.compile(r"\b(?:i|im|ive|myself)\b")
_YOU = re.compile(r"\b(?:you|your|youre|yourself|u|ur)\b")
_IMPLIED_I = re.compile(
    r"\b(?:me|my|today|tonight|lately|again|anymore|all day|these days)\b"
    r"|^\W*(?:(?:just|still|so|always|never|not|\w+ly)\s+){0,3}"
    r"(?:am|been|cannot|(?:can|couldn|haven)['’]?t|feel|feeling|felt|woke)\b"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:he|she|they|his|her|him|their)\b"
    r"|^\W*my\s+(?:\w+\s+)?(?:mom|mum|mother|dad|father|parents|wife|husband|partner|son|daughter|kids?"
    r"|brother|sister|\w*friends?|gf|bf|roommate|boss|dog|cat)\b"
)
_PUNCTUATION_AND_SYMBOLS = re.compile(r"[^\w\s]|_")


def has_first_person_pronoun(text: str) -> bool:
    """The paper's filter."""
    return _FIRST_PERSON.search(text) is not None


def is_first_person(text: str) -> bool:
    """Whether the writer seems to speak of themselves, with an "I" or without: "Can't sleep again."

    It is stored with each sentence, for the learned prior, so a change here needs a new index.
    """
    text = text.lower()
    if _YOU.search(text):
        return False
    return bool(_I.search(text) or (_IMPLIED_I.search(text) and not _SOMEONE_ELSE.search(text)))


def preprocess(text: str) -> str | None:
    """config2's form of a sentence, or None where the paper drops it."""
    if not has_first_person_pronoun(text):
        return None
    return " ".join(_PUNCTUATION_AND_SYMBOLS.sub("", text.lower()).split())
