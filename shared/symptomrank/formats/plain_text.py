"""A text file is one writer's, and each paragraph a writing, so that adding to it changes no id."""

from collections.abc import Iterator

from symptomrank.formats.prose import paragraphs_of_lines
from symptomrank.formats.reading import Origin
from symptomrank.formats.source import Source
from symptomrank.formats.strays import refuse_stray
from symptomrank.formats.writings import cut, with_context
from symptomrank.records import Sentence


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    refuse_stray(source)
    origin.refuse_filters()
    paragraphs = paragraphs_of_lines((line for _, line in source.lines()), origin.notes.left_out)
    with source.blaming(1):
        yield from with_context(
            s for paragraph in paragraphs for s in cut(origin, origin.writer, [paragraph])
        )
