import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symptomrank.errors import InputError
from symptomrank.formats import source
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.corpus import read_sentences
from symptomrank.records import Sentence
from tests.formats.seeded import seeded


def record(text="I wake early.", id="u_0_0"):
    return f"<DOC>\n<DOCNO>{id}</DOCNO>\n<TEXT>{text}</TEXT>\n</DOC>\n"


def test_dirty_file_gives_its_stated_sentences(cases):
    sentences = list(read_sentences(cases / "dirty.trec"))
    expected = json.loads((cases / "dirty.expected.json").read_text(encoding="utf-8"))
    assert {s.id: {"writer": s.writer, "text": s.text} for s in sentences if s.text} == expected
    assert [s.id for s in sentences if not s.text] == ["s_7_1_2"]


def test_file_cut_short_names_itself_and_line_5(cases):
    with pytest.raises(InputError, match=r"cut-short\.trec, line 5: the file is cut short"):
        list(read_sentences(cases / "cut-short.trec"))


def test_fields_come_in_any_order_and_unknown_ones_are_ignored(read):
    content = "<DOC><POST>c</POST><DATE>1</DATE><TEXT>b</TEXT><PRE/><DOCNO>u_0_1</DOCNO></DOC>"
    assert read("a.trec", content) == [Sentence("u_0_1", "b", "u", "", "c")]


@pytest.mark.parametrize("text", ["use <doc>x</doc>", "a </text> b", "<TEXT>x</TEXT> is a tag", "<DOC> it"])
def test_tags_that_a_writer_typed_stay_text(read, text):
    assert [s.text for s in read("a.trec", record(text) * 2)] == [text, text]


def test_a_root_element_and_joined_files_are_read(read):
    content = f"<?xml version='1.0'?>\n<DOCS>\n{record()}\ufeff{record(id='u_0_1')}</DOCS>\n"
    assert [s.id for s in read("a.trec", content)] == ["u_0_0", "u_0_1"]


@pytest.mark.parametrize("name", ["a.txt", "a.xml", "s_0"])
def test_trec_is_recognised_under_another_suffix(read, name):
    assert read(name, record()) == [Sentence("u_0_0", "I wake early.", "u")]


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (record().replace("</TEXT>\n</DOC>", ""), "cut short"),
        (record().replace("</DOC>", ""), "cut short"),
        (record().replace("</TEXT>", ""), "no closing tag"),
        (record().replace("<DOC>\n", ""), "does not begin with <DOC>"),
        (record().replace("TEXT", "BODY"), "needs a <DOCNO> and a <TEXT>"),
        (record("a</TEXT><TEXT>b"), "same field twice"),
        (record(id="u 0"), "no white space"),
        (record(id=" "), "a sentence id needs"),
    ],
)
def test_a_faulty_record_is_never_merged_or_dropped(read, faulty, cause):
    with pytest.raises(InputError, match=f"line 5: .*{cause}"):
        read("a.trec", record() + faulty + record())


@seeded
@given(st.lists(st.text(), max_size=5), st.integers(16, 64))
def test_any_text_survives_wherever_the_chunks_end(read, texts, chunk_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK_BYTES", chunk_bytes)
        sentences = read("a.trec", "".join(record(escape(text)) for text in texts))
    assert [s.text for s in sentences] == [tidy(text) for text in texts]


@seeded
@given(st.lists(st.none() | st.text("ab &;>/\n\xa0"), min_size=2, max_size=2), st.text("ab &;></\n"))
def test_the_usual_record_reads_as_it_does_with_its_fields_in_another_order(read, context, text):
    pre, post = (
        "" if each is None else f"<{tag}>{each}</{tag}>\n"
        for tag, each in zip(("PRE", "POST"), context, strict=True)
    )
    id, text = "<DOCNO> u_0_0 </DOCNO>\t", f"<TEXT>{text}</TEXT>"
    assert read("a.trec", f"<DOC>{id}{pre}{text}{post}</DOC>") == read(
        "a.trec", f"<DOC>{post}{text}{pre}{id}</DOC>"
    )
