"""eRisk's per-writer XML: an INDIVIDUAL has an ID, then WRITINGs, each with a TITLE, a DATE and a TEXT."""

from collections.abc import Iterator
from xml.parsers import expat

from symptomrank.errors import CutShortError
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import FILTERED, Dating
from symptomrank.formats.source import Source
from symptomrank.formats.writings import Details, sentences_of, with_context
from symptomrank.records import Sentence

_FIELDS = {("INDIVIDUAL", "ID"), ("WRITING", "TITLE"), ("WRITING", "TEXT"), ("WRITING", "DATE")}


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    if not source.head:
        return
    origin.refuse_filters(dates_too=False)
    parser = _Parser(source, origin)
    for chunk in source.chunks:
        yield from parser.feed(chunk)
    yield from parser.feed("", final=True)
    if not parser.found_writer:
        raise source.error(1, "this is not eRisk's XML: it has no <INDIVIDUAL> with an <ID>.")


class _Parser:
    """Handlers for expat, which builds no tree, and so reads a file of any size."""

    def __init__(self, source: Source, origin: Origin) -> None:
        self.found_writer = False
        self._source, self._origin, self._dating = source, origin, Dating(origin)
        self._expat = expat.ParserCreate()
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._text
        self._expat.StartDoctypeDeclHandler = self._refuse_doctype
        self._path = [""]
        self._field, self._field_depth = "", 0
        self._parts: dict[str, list[str]] = {}
        self._writer = ""
        self._line = 1
        self._unfinished = 0
        self._sentences: list[Sentence] = []

    def feed(self, chunk: str, final: bool = False) -> list[Sentence]:
        self._sentences = []
        self._unfinished += len(chunk)
        try:
            self._expat.Parse(chunk, final)
        except expat.ExpatError as error:
            if final:
                raise CutShortError.at(self._source.name, error.lineno, "the file is cut short.") from None
            cause = f"this is not XML: {expat.ErrorString(error.code)}."
            raise self._source.error(error.lineno, cause) from None
        self._source.check_size(self._line, self._unfinished)
        return self._sentences

    def _start(self, name: str, attributes: object) -> None:
        name = name.upper()
        if self._field:
            self._text(" ")
        elif (self._path[-1], name) in _FIELDS:
            self._field, self._field_depth = name, len(self._path)
            self._parts.setdefault(name, []).append("\n")
        elif name in ("INDIVIDUAL", "WRITING"):
            self._line = self._expat.CurrentLineNumber
        self._path.append(name)

    def _text(self, text: str) -> None:
        if self._field:
            self._parts[self._field].append(text)

    def _end(self, _: str) -> None:
        name = self._path.pop()
        if self._field:
            if len(self._path) == self._field_depth:
                self._field = ""
                if name == "ID":
                    self._writer, self.found_writer = tidy(self._take("ID")), True
        elif name == "WRITING":
            date = self._dating.date(tidy(self._take("DATE")), self._line)
            if not self._writer or not self._parts:
                cause = "a <WRITING> needs a <TITLE> or a <TEXT>, and its <INDIVIDUAL>'s <ID> before it."
                raise self._source.error(self._line, cause)
            title, text = self._take("TITLE"), self._take("TEXT")
            self._source.check_size(self._line, len(title) + len(text))
            filters = self._origin.options.filters
            if filters and not any(each.admits_date(date) for each in filters):
                self._origin.notes.left_out[FILTERED] += 1
            else:
                with self._source.blaming(self._line):
                    writing = sentences_of(self._origin, self._writer, text, title, "", Details(date=date))
                self._sentences += with_context(writing)
            self._unfinished = 0
        elif name == "INDIVIDUAL":
            self._writer, self._unfinished = "", 0

    def _take(self, field: str) -> str:
        return "".join(self._parts.pop(field, ()))

    def _refuse_doctype(self, *declaration: object) -> None:
        """It could define entities that expand without bound, or stand for other files."""
        raise self._source.error(self._expat.CurrentLineNumber, "a <!DOCTYPE> is not accepted. Remove it.")
