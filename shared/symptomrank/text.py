"""What is derived from a sentence's id and text alone."""

import re
from hashlib import blake2b
from urllib.parse import unquote

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|myself|we|us|our|ourselves)\b", re.IGNORECASE)
_PUNCTUATION_AND_SYMBOLS = re.compile(r"[^\w\s]|_")


def digest(text: str) -> int:
    """A 63-bit hash: both a Qdrant point id and an SQLite integer."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def writer_of(sentence_id: str) -> str:
    """Ids read `writer_writing_sentence`, and the writer may hold underscores and %-escapes."""
    return unquote(sentence_id.rsplit("_", 2)[0] or sentence_id)


def has_first_person_pronoun(text: str) -> bool:
    """The paper's filter."""
    return _FIRST_PERSON.search(text) is not None


def is_first_person(text: str) -> bool:
    """The flag that is stored with each sentence, for the learned prior."""
    return has_first_person_pronoun(text)


def preprocess(text: str) -> str | None:
    """config2's form of a sentence, or None where the paper drops it."""
    if not has_first_person_pronoun(text):
        return None
    return " ".join(_PUNCTUATION_AND_SYMBOLS.sub("", text.lower()).split())
