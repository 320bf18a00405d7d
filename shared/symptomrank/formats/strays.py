"""Judgments and runs are often saved beside a corpus, under its suffixes."""

import re
from contextlib import suppress

from symptomrank.errors import InputError
from symptomrank.formats.qrels import parse_qrels
from symptomrank.formats.runs import parse_run
from symptomrank.formats.source import Source

_LINES = 30
_TREC_ROW = re.compile(r"\s*\d+[ \t]+Q?0[ \t]+\S+[ \t]+-?\d")
"""One such first line settles it, even if a later one is too damaged for the parsers."""


def _begins_with_rows(source: Source) -> bool:
    """Whether the first lines, after any title, are about a symptom and a sentence id."""
    lines = [line for line in source.head.lstrip().split("\n", _LINES)[:_LINES] if line.strip()]
    start, ids = "\n".join(lines).encode(), []
    with suppress(InputError):
        ids = [qrel.id for qrel in parse_qrels(start, source.name)]
    with suppress(InputError):
        ids = [id for scores in parse_run(start, source.name).scores.values() for id in scores]
    # "2 apples 3" is no judgment.
    return sum(not id.isalpha() for id in ids) >= max(1, len(lines) // 3)


def refuse_stray(source: Source) -> None:
    if _TREC_ROW.match(source.head) or _begins_with_rows(source):
        raise source.error(1, "these are judgments or a run, not writings. Keep the file out of the corpus.")
