"""A text file is one writer's, and each paragraph a writing, so that adding to it changes no id."""

import re
from collections.abc import Iterator

from symptomrank.formats.source import Source
from symptomrank.formats.splitting import unwrap
from symptomrank.formats.writings import Origin, sentences_of, with_context
from symptomrank.records import Sentence

_QREL_OR_RUN_LINE = re.compile(r"\s*\d+[ \t]+Q?0[ \t]+\S+[ \t]+-?\d")


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    if _QREL_OR_RUN_LINE.match(source.head):
        raise source.error(1, "these are judgments or a run, not writings. Keep the file out of the corpus.")
    paragraphs = unwrap(line for _, line in source.lines())
    with source.blaming(1):
        yield from with_context(s for paragraph in paragraphs for s in sentences_of(origin.writer, paragraph))
