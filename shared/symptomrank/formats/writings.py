"""From what a reader found to sentences, with ids of the form `writer_writing_sentence`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from symptomrank.formats.cleaning import decode_entities, tidy
from symptomrank.formats.splitting import split
from symptomrank.limits import NAME_CHARACTERS
from symptomrank.records import Sentence
from symptomrank.text import digest, writer_name, writer_of

_UNSAFE_IN_WRITER = re.compile(r"[^\w.-]|^-")
_UNSAFE_IN_WRITING = re.compile(r"[\W_]+")


class Origin(NamedTuple):
    """What a reader is told beside the text."""

    writer: str
    """For writings that name none: the file's name, less its suffixes."""
    columns: Mapping[str, str]
    """The columns that the user named, by role."""


def ready_sentence(id: str, text: str, pre: str = "", post: str = "", writer: str = "") -> Sentence:
    """One that came cut, and keeps its id."""
    id = tidy(id)
    if not id or " " in id or len(id) > NAME_CHARACTERS:
        raise ValueError(f"a sentence id needs 1 to {NAME_CHARACTERS:,} characters, and no white space.")
    return Sentence(id, _clean(text), _checked(writer) or writer_of(id), _clean(pre), _clean(post))


def sentences_of(writer: str, text: str, title: str = "", id: str = "") -> list[Sentence]:
    """A writing's sentences, without context. An empty writing gives one empty sentence, to be counted.

    The ids hold a hash of the writing, and nothing of its place. So they outlast a move or a re-ordering,
    files that both number their rows from 1 don't collide, and no id ever comes to mean another text.
    """
    writer, id, texts = _checked(writer), tidy(id), split(title) + split(text)
    mark = format(digest("\n".join([id, *texts])), "016x")
    writing = f"{_UNSAFE_IN_WRITING.sub('-', id)}.{mark[8:]}" if 0 < len(id) <= 40 else mark
    prefix = _UNSAFE_IN_WRITER.sub(lambda found: quote(found[0], safe="").replace("-", "%2D"), writer)
    return [Sentence(f"{prefix}_{writing}_{n}", text, writer) for n, text in enumerate(texts or [""])]


def with_context(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each with its neighbours' texts."""
    remaining, pre = iter(sentences), ""
    current = next(remaining, None)
    while current:
        following = next(remaining, None)
        yield Sentence(current.id, current.text, current.writer, pre, following.text if following else "")
        pre, current = current.text, following


def _clean(text: str) -> str:
    return text and tidy(decode_entities(text))


def _checked(writer: str) -> str:
    if len(writer) > NAME_CHARACTERS:
        raise ValueError(f"a writer's name is longer than the limit of {NAME_CHARACTERS:,} characters.")
    return writer and writer_name(tidy(writer))
