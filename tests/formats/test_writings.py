import csv
import io
import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from symptomrank.errors import InputError
from symptomrank.formats.corpus import read_sentences
from symptomrank.records import Sentence
from symptomrank.text import writer_of
from tests.formats.seeded import seeded


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def told(sentences):
    return [(sentence.writer, sentence.text) for sentence in sentences]


def test_json_lines_case_gives_its_stated_sentences(cases):
    sentences = list(read_sentences(cases / "writings.jsonl"))
    w1 = [
        "Dr. Okay upped my dose to 2.5 mg.",
        "I still can't focus...",
        "Is that normal?",
        "anyway im off to bed",
    ]
    w2 = ["No appetite", "I skipped dinner again."]
    assert told(sentences) == [("w1", text) for text in w1] + [("w2", text) for text in w2]
    assert [s.pre for s in sentences] == ["", *w1[:-1], "", w2[0]]
    assert [s.post for s in sentences] == [*w1[1:], "", w2[1], ""]


def test_xml_case_gives_its_stated_sentences(cases):
    expected = [("subject42", "I stopped painting."), ("subject42", "Nothing is fun now.")]
    assert told(read_sentences(cases / "writings.xml")) == expected


def test_ids_never_change_between_releases(cases):
    assert next(read_sentences(cases / "writings.jsonl")).id == "w1_p1.4478c20b_0"
    assert next(read_sentences(cases / "writings.xml")).id == "subject42_52dcaeafb49f90e2_0"


def test_ids_outlast_a_new_name_order_and_format(read):
    before = read("a.jsonl", lines({"writer": "w", "text": "I cry."}, {"writer": "w", "text": "I sleep."}))
    after = read("b.csv", "writer,text\nw,I am new.\nw,I sleep.\nw,I cry.\n")
    assert set(before) < set(after)


def test_files_that_both_number_their_rows_do_not_collide(read):
    [one], [two] = (
        read("a.csv", "writer,id,text\nw,1,I cry.\n"),
        read("a.csv", "writer,id,text\nw,1,I eat.\n"),
    )
    assert one.id != two.id


@seeded
@given(st.lists(st.tuples(st.text("aA _%20-,\t=é", max_size=4), st.text("1_ .", max_size=3), st.text())))
def test_an_id_is_one_word_that_names_its_writer_and_one_text(read, rows):
    sentences = read("a.jsonl", lines(*({"writer": w, "id": id, "text": text} for w, id, text in rows)))
    assert len({s.id for s in sentences}) == len(set(sentences))
    assert [s.id.split() for s in sentences] == [[s.id] for s in sentences]
    assert [writer_of(s.id) for s in sentences] == [s.writer for s in sentences]


@seeded
@given(st.lists(st.text("I a.,;\t\"'\n|é"), max_size=5), st.sampled_from(",;\t|"))
def test_a_table_reads_as_the_same_json_lines_do(read, texts, separator):
    # Such a cell can't be told from rows between two stray quotes.
    assume(not any(separator in text.partition("\n")[2] for text in texts))
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("writer", "text"), *(("w", text) for text in texts)])
    assert read("a.csv", table.getvalue()) == read(
        "a.jsonl", lines(*({"writer": "w", "text": t} for t in texts))
    )


def test_columns_are_found_by_their_usual_names(read):
    content = "Post ID,Author,Title,Body,Selftext\n7,ann,Flat,,I feel &lt;0.\n8,bo,,Me too.,\n"
    assert told(read("a.csv", content)) == [("ann", "Flat"), ("ann", "I feel <0."), ("bo", "Me too.")]


def test_a_named_column_beats_a_usual_one(read):
    expected = [("ann", "I cry.")]
    assert told(read("a.csv", "Who,text,said\nann,no,I cry.\n", writer="who", text="said")) == expected
    content = lines({"Who": "ann", "text": "no", "said": "I cry."})
    assert told(read("a.jsonl", content, writer="who", text="said")) == expected


def test_an_empty_text_is_counted_and_no_other_column_stands_in(read):
    assert told(read("a.csv", "writer,text,comment\nann,,checked\n")) == [("ann", "")]
    assert told(read("a.jsonl", lines({"writer": 12, "text": None}))) == [("12", "")]


def test_the_file_names_the_writer_where_no_column_does(read):
    assert told(read("Ann Lee.csv", "text\nI cry, often.\n")) == [("Ann Lee", "I cry, often.")]


def test_a_writer_has_one_name_however_a_tool_spelled_it(read):
    assert read("a.csv", "writer,id,text\n12.0,7.0,I cry.\n") == read(
        "a.csv", "writer,id,text\n12,7,I cry.\n"
    )
    assert told(read("Zoe\u0308.txt", "I cry.")) == [("Zo\xeb", "I cry.")]


def test_rows_with_a_docno_keep_their_id_and_are_not_split(read):
    content = "docno,pre,text,post\ns_1_2_3,a,I cry. A lot.,b\n"
    assert read("a.csv", content) == [Sentence("s_1_2_3", "I cry. A lot.", "s_1", "a", "b")]


def test_unquoted_tab_separated_text_may_begin_with_a_quotation(read):
    assert told(read("a.tsv", 'writer\ttext\nw\t"Fine" is a lie\n')) == [("w", '"Fine" is a lie')]


def test_half_a_surrogate_pair_is_replaced(read):
    assert told(read("a.jsonl", r'{"writer": "w\ud83d", "text": "I cry \ud83d"}')) == [
        ("w\ufffd", "I cry \ufffd")
    ]


def test_adding_to_a_text_file_changes_no_id(read):
    before, after = read("ann.txt", "I cry. I eat.\n"), read("ann.txt", "I cry. I eat.\nI sleep\n")
    assert [s.id for s in before] == [s.id for s in after[:2]]
    assert after[1][1:5] == ("I eat.", "ann", "I cry.", "I sleep")


def test_xml_may_hold_several_writers_cdata_and_markup(read):
    writer = "<individual><id>{}</id><writing><text>{}</text></writing></individual>"
    content = (
        f"<all>{writer.format('a', '<![CDATA[I <3 tea]]>')}{writer.format('b', 'I <b>do</b> not')}</all>"
    )
    assert told(read("a.xml", content)) == [("a", "I <3 tea"), ("b", "I do not")]


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "who,said\nw,secret\n", {}, "line 1: .*--column text=NAME"),
        ("a.csv", "text\nsecret\n", {"writer": "who"}, "line 1: there is no column named who"),
        ("a.csv", "text\nsecret\n", {"txet": "text"}, "No column has the role txet"),
        ("a.csv", "text,Text\nsecret,secret\n", {}, "line 1: two columns"),
        ("a.csv", "writer,text\nw,secret, secret\n", {}, "line 2: the row has 3 cells"),
        ("a.csv", "writer,text\nw,secret\nsecret\n", {}, "line 3: the row has 1 cell"),
        ("a.csv", 'writer,text\nw,"secret\nw,secret\n', {}, "line 2: a quoted cell is not closed"),
        ("a.jsonl", '{"text": "a"}\n{"text": "secret', {}, "line 2: not JSON"),
        ("a.jsonl", '["secret"]', {}, "line 1: each line must be one JSON object"),
        ("a.jsonl", "[" * 100_000, {}, "line 1: the JSON is nested too deeply"),
        ("a.jsonl", '{"text": ["secret"]}', {}, "line 1: the text is not a string"),
        ("a.jsonl", '{"said": "secret"}', {}, "line 1: .*--column text=NAME"),
        ("a.jsonl", '{"title": "a", "said": "secret"}', {}, "line 1: .*--column text=NAME"),
        ("a.jsonl", '{"text": "secret"}', {"writer": "who"}, "line 1: there is no column named who"),
        ("a.jsonl", lines({"writer": "secret" * 99, "text": "a"}), {}, "line 1: .*limit of 500"),
        ("a.xml", "<INDIVIDUAL>\n<ID>w</ID><WRITING><TEXT>secret", {}, "line 2: the file is cut short"),
        ("a.xml", "<INDIVIDUAL>\n<ID>secret & secret</ID>", {}, "line 2: this is not XML"),
        ("a.xml", "<INDIVIDUAL><WRITING><TEXT>secret</TEXT></WRITING>", {}, "line 1: .*<ID> before it"),
        ("a.xml", "<posts><post>secret</post></posts>", {}, "not eRisk's XML"),
        (
            "a.xml",
            '<!DOCTYPE a [<!ENTITY b "secret">]><a>&b;</a>',
            {},
            "line 1: a <!DOCTYPE> is not accepted",
        ),
        ("a.txt", "1 0 a_0_0 1\n", {}, "judgments or a run"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_names_its_line_and_cause_and_quotes_no_text(read, name, content, columns, message):
    with pytest.raises(InputError, match=message) as caught:
        read(name, content, **columns)
    assert "secret" not in str(caught.value)
