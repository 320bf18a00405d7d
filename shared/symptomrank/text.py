"""What is derived from a sentence's id and text alone."""

import json
import re
from hashlib import blake2b
from unicodedata import normalize
from urllib.parse import unquote


def digest(text: str) -> int:
    """A 63-bit hash: both a Qdrant point id and an SQLite integer."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def digest_of(fields: object) -> str:
    """For lists and mappings of plain values. It may be stored, since JSON's form is fixed and `repr`'s is not."""
    return f"{digest(json.dumps(fields, sort_keys=True)):016x}"


def plain(text: str) -> str:
    """Between training and testing, texts count as equal whatever their letter case, spaces and punctuation."""
    return re.sub(r"\W+", "", text.casefold()) or text


def writer_of(sentence_id: str) -> str:
    """Ids read `writer_writing_sentence`, and the writer may hold underscores and %-escapes."""
    return writer_name(unquote(sentence_id.rsplit("_", 2)[0] or sentence_id))


def writing_of(sentence_id: str) -> str:
    """The middle of an id, if it has one."""
    parts = sentence_id.rsplit("_", 2)
    return parts[1] if parts[2:] else ""


def writer_name(name: str) -> str:
    """macOS spells the accents of a file's name apart, and `forget` must match a name however it is typed."""
    return normalize("NFC", " ".join(name.split()) or name)
