"""eRisk's sentence files. They look like XML but are not: no root, and bare `&` and `<` in the text."""

import re
from collections.abc import Iterator

from symptomrank.formats.cleaning import decode_entities, tidy
from symptomrank.formats.source import Source
from symptomrank.records import Sentence
from symptomrank.text import writer_of

_START = re.compile(r"<DOC>", re.IGNORECASE)
_END = re.compile(r"</DOC>", re.IGNORECASE)
_TAG = re.compile(r"\s*<(/?\w{1,32})>")


def read(source: Source) -> Iterator[Sentence]:
    rest, line = "", 1
    for chunk in source.chunks():
        *records, rest = _END.split(rest + chunk)
        for record in records:
            try:
                yield _sentence(record)
            except ValueError as error:
                raise source.error(line, str(error)) from None
            line += record.count("\n")
        source.check_size(line, len(rest))
    if rest.strip():
        line += rest.count("\n", 0, len(rest) - len(rest.lstrip()))
        raise source.error(line, "the file is cut short: this <DOC> has no </DOC>.")


def _sentence(record: str) -> Sentence:
    start = _START.search(record)
    if not start:
        raise ValueError("a </DOC> has no <DOC>.")
    fields, at = {}, start.end()
    while tag := _TAG.match(record, at):
        end = record.find(f"</{tag[1]}>", tag.end())
        if end < 0:
            raise ValueError("a tag is not closed.")
        fields[tag[1].upper()] = tidy(decode_entities(record[tag.end() : end]))
        at = end + len(tag[1]) + 3
    if not fields.get("DOCNO") or "TEXT" not in fields:
        raise ValueError("a <DOC> needs a <DOCNO> and a <TEXT>.")
    id = fields["DOCNO"]
    return Sentence(id, fields["TEXT"], writer_of(id), fields.get("PRE", ""), fields.get("POST", ""))
