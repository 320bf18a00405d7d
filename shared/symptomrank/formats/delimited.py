"""Writings in CSV or TSV, a row for each."""

from collections.abc import Iterator

from symptomrank.formats.columns import missing, roles, row_sentences
from symptomrank.formats.source import Source
from symptomrank.formats.strays import refuse_export, refuse_stray
from symptomrank.formats.tables import Table
from symptomrank.formats.writings import Origin
from symptomrank.records import Sentence


def read(source: Source, origin: Origin) -> Iterator[Sentence]:
    table = Table(source)
    if not table.top:
        return
    # With one column nothing shows the separator, and the first of these leaves the most text whole.
    layout = table.header(roles(origin.columns), {"text"}, "\t,;|")
    if not layout:
        refuse_stray(source)
        raise source.error(table.top[0][0], missing("text", origin.columns))
    if "docno" not in layout.places:
        refuse_export(source, layout)
    if absent := origin.columns.keys() - layout.places.keys():
        raise source.error(layout.line, missing(min(absent), origin.columns))
    for number, row in table.rows(layout):
        with source.blaming(number):
            yield from row_sentences(row, origin)
