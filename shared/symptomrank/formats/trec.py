"""eRisk's sentence files. They look like XML but are not: no root, and bare `&` and `<` in the text."""

import re
from collections.abc import Iterator

from symptomrank.errors import CutShortError
from symptomrank.formats.reading import Origin
from symptomrank.formats.source import Source
from symptomrank.formats.writings import ready_sentence
from symptomrank.records import Sentence

_DOC = re.compile(r"<(DOC)>", re.IGNORECASE)
_RECORD_START = re.compile(r"<DOC>\s*<DOCNO>", re.IGNORECASE)
_FIELD_OR_END = re.compile(r"\s*(?:<(\w{1,32})( ?/)?>|\Z)")
_STRAY_FIELD = re.compile(r"</?(?:DOCNO|TEXT)>", re.IGNORECASE)
_USUAL_RECORD = re.compile(
    r"\s*+<DOC>\s*+<DOCNO>([^<]*+)</DOCNO>\s*+(?:<PRE>([^<]*+)</PRE>\s*+)?"
    r"<TEXT>([^<]*+)</TEXT>\s*+(?:<POST>([^<]*+)</POST>\s*+)?"
)
"""Nearly every record has this form, and one match reads it several times faster than `_fields`."""
_HARMLESS_END = re.compile(r"\s*(?:</\w+>\s*|\x1a)?")


def recognises(source: Source) -> bool:
    """TREC files are also found under other suffixes."""
    return _RECORD_START.search(source.head, 0, 500) is not None


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    origin.refuse_filters()
    # A tag ends only in the letter case that began it, so a writer's own "</doc>" or "</pre>" is text.
    first = _DOC.search(source.head)
    doc = first[1] if first else "DOC"
    start, rest, line = f"<{doc}>", "", 1
    for chunk in source.chunks:
        *records, rest = (rest + chunk).split(f"</{doc}>")
        for record in records:
            source.check_size(line, len(record))
            try:
                yield _sentence(record, start, origin)
            except ValueError as error:
                raise source.error(line + _blank_lines(record), str(error)) from None
            line += record.count("\n")
        source.check_size(line, len(rest))
    if not _HARMLESS_END.fullmatch(rest):
        cause = "the file is cut short, or is not TREC: expected a whole record, from <DOC> to </DOC>."
        raise CutShortError.at(source.name, line + _blank_lines(rest), cause)


def _blank_lines(record: str) -> int:
    return record.count("\n", 0, len(record) - len(record.lstrip()))


def _sentence(record: str, start: str, origin: Origin) -> Sentence:
    if start == "<DOC>" and (usual := _USUAL_RECORD.fullmatch(record)):
        id, pre, text, post = usual.groups("")
        return ready_sentence(origin, id, text, pre, post)
    before, found, body = record.partition(start)
    if not found or ("<" in before and _STRAY_FIELD.search(before)):
        raise ValueError("a record does not begin with <DOC>.")
    if _RECORD_START.search(body):
        raise ValueError("a record is cut short: the next <DOC> comes before its </DOC>.")
    fields = _fields(body)
    if "DOCNO" not in fields or "TEXT" not in fields:
        raise ValueError("a record needs a <DOCNO> and a <TEXT>.")
    return ready_sentence(
        origin, fields["DOCNO"], fields["TEXT"], fields.get("PRE", ""), fields.get("POST", "")
    )


def _fields(body: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    tag = _FIELD_OR_END.match(body)
    while tag and (name := tag[1]):
        start = end = after = tag.end()
        tag = _FIELD_OR_END.match(body, after) if tag[2] else None
        # A closing tag that more text follows is part of that text.
        while not tag:
            end = body.find(f"</{name}>", after)
            if end < 0:
                raise ValueError("a field of the record has no closing tag, or text follows it.")
            after = end + len(name) + 3
            tag = _FIELD_OR_END.match(body, after)
        if name.upper() in fields:
            raise ValueError("a record has the same field twice.")
        fields[name.upper()] = body[start:end]
    return fields
