"""A text file is one writer's, and each paragraph a writing, so that adding to it changes no id."""

from collections.abc import Iterator

from symptomrank.formats.source import Source
from symptomrank.formats.splitting import unwrap
from symptomrank.formats.strays import refuse_stray
from symptomrank.formats.writings import Origin, sentences_of, with_context
from symptomrank.records import Sentence


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    refuse_stray(source)
    paragraphs = unwrap(line for _, line in source.lines())
    with source.blaming(1):
        yield from with_context(s for paragraph in paragraphs for s in sentences_of(origin.writer, paragraph))
