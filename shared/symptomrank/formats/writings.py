"""From what a reader found to sentences, with ids of the form `writer_writing_sentence`."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from symptomrank.formats.cleaning import decode_entities, tidy
from symptomrank.formats.prose import paragraphs
from symptomrank.formats.reading import Origin
from symptomrank.language.splitting import split
from symptomrank.limits import NAME_CHARACTERS
from symptomrank.records import Sentence
from symptomrank.text import digest, writer_name, writer_of

_UNSAFE_IN_WRITER = re.compile(r"[^\w.-]|^-")
_UNSAFE_IN_WRITING = re.compile(r"[\W_]+")
_RETWEET = re.compile(r"RT @\w+: ")


class Details(NamedTuple):
    """What each sentence of a writing carries, in the order of `Sentence`'s last fields."""

    writing: str = ""
    date: str = ""
    group: str = ""
    kept: tuple[tuple[str, str], ...] = ()


_NO_DETAILS = Details()


def ready_sentence(
    origin: Origin,
    id: str,
    text: str,
    pre: str = "",
    post: str = "",
    writer: str = "",
    details: Details = _NO_DETAILS,
) -> Sentence:
    """One that came cut, and keeps its id and its words."""
    id, text = tidy(id), _clean(text)
    if not id or " " in id or len(id) > NAME_CHARACTERS:
        raise ValueError(f"a sentence id needs 1 to {NAME_CHARACTERS:,} characters, and no white space.")
    if (fits := origin.options.fits) and not fits(text):
        origin.notes.too_long += 1
    return Sentence(id, text, _checked(writer) or writer_of(id), _clean(pre), _clean(post), *details)


def sentences_of(
    origin: Origin, writer: str, text: str, title: str = "", id: str = "", details: Details = _NO_DETAILS
) -> list[Sentence]:
    """A writing's sentences, without context. An empty writing gives one empty sentence, to be counted."""
    left_out = origin.notes.left_out
    if writer.casefold().removeprefix("/").removeprefix("u/") == "automoderator":
        left_out["AutoModerator post"] += 1
        return []
    if _RETWEET.match(text):
        left_out["retweet"] += 1
        return []
    before = left_out.total()
    own = [*paragraphs(title, left_out), *paragraphs(text, left_out)]
    return cut(origin, writer, own, id, details) if own or left_out.total() == before else []


def cut(
    origin: Origin, writer: str, own: list[str], id: str = "", details: Details = _NO_DETAILS
) -> list[Sentence]:
    """The sentences of a writing whose paragraphs are already the writer's own words.

    The ids hold a hash of the writing, and nothing of its place. So they outlast a move or a re-ordering,
    files that both number their rows from 1 don't collide, and no id ever comes to mean another text.
    """
    writer, id, options = _checked(writer), tidy(id), origin.options
    texts = [text for paragraph in own for text in split(paragraph, options.language, options.fits)]
    content = digest("\n".join([id, *texts]))
    if texts and not origin.is_new(content ^ digest(writer)):
        # A repeat is told apart by its date before its turn, so that dropping one changes no other's id.
        repeat = f"{content}\n{details.date}\n{details.group}"
        content = digest(f"{repeat}\n{origin.count_repeat(digest(writer + repeat))}")
    mark = format(content, "016x")
    writing = f"{_UNSAFE_IN_WRITING.sub('-', id)}.{mark[8:]}" if 0 < len(id) <= 40 else mark
    prefix = _UNSAFE_IN_WRITER.sub(lambda found: quote(found[0], safe="").replace("-", "%2D"), writer)
    return [
        Sentence(f"{prefix}_{writing}_{n}", text, writer, "", "", *details)
        for n, text in enumerate(texts or [""])
    ]


def with_context(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each with its neighbours' texts."""
    remaining, pre = iter(sentences), ""
    current = next(remaining, None)
    while current:
        following = next(remaining, None)
        yield current._replace(pre=pre, post=following.text if following else "")
        pre, current = current.text, following


def _clean(text: str) -> str:
    return text and tidy(decode_entities(text))


def _checked(writer: str) -> str:
    if len(writer) > NAME_CHARACTERS:
        raise ValueError(f"a writer's name is longer than the limit of {NAME_CHARACTERS:,} characters.")
    return writer and writer_name(tidy(writer))
