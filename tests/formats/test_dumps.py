"""The cases in `dumps/`, and others of their kinds."""

import json

import pytest

from symptomrank.errors import InputError
from symptomrank.formats.corpus import read_sentences

BEANS, KETTLE, HATS = "I planted beans today.", "My kettle is broken.", "I knit green hats."


def told(sentences):
    return [(each.writer, each.text) for each in sentences]


@pytest.fixture
def case(cases, noted):
    return lambda name, **columns: noted(name, (cases / "dumps" / name).read_bytes(), columns)


@pytest.mark.parametrize(
    ("name", "columns", "writers"),
    [
        ("split-me.csv", {}, ["wren"] * 6),
        ("split-apostrophe.csv", {}, ["wren"] * 3 + ["otto"] * 3),
        ("row-taken-as-header.csv", {"text": "raw_text", "writer": "handle"}, ["wren", "otto", "pia"]),
        ("subject-body.csv", {"title": "subject"}, ["subject-body"] * 2),
        ("utterances.jsonl", {}, ["wren", "otto"]),
        ("thread-title.csv", {}, ["otto", "pia"]),
        ("reddit-quote.jsonl", {}, ["otto"]),
        ("reddit-placeholders.jsonl", {}, ["wren"] * 3 + ["otto"] + ["pia"] * 2),
        ("r-na.csv", {}, ["wren", "r-na"]),
        ("qualtrics.csv", {"text": "Q2", "writer": "ResponseId"}, ["R_aaa"]),
        ("twarc.csv", {}, ["501"] * 3),
        ("headerless.tsv", {"text": "1", "writer": "3"}, ["aaa1", "aaa2"]),
        ("stray-quotes.tsv", {}, ["ann", "bob", "cat"]),
        ("erisk-doc-id.csv", {"docno": "doc_id"}, ["s_1", "s_2"]),
    ],
)
def test_a_case_gives_its_sentences_under_their_writers(case, name, columns, writers):
    sentences, notes = case(name, **columns)
    assert ([each.writer for each in sentences], notes.faults) == (writers, [])
    assert len({each.id for each in sentences}) == len(sentences)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("row-taken-as-header.csv", "line 1: .*type, handle, raw_text.*--column text=NAME"),
        ("subject-body.csv", "--column writer=subject or --column title=subject"),
        ("headerless.tsv", "--column text=1"),
    ],
)
def test_a_case_that_would_need_a_guess_is_refused_with_a_flag(case, name, message):
    with pytest.raises(InputError, match=message) as caught:
        case(name)
    assert "beans" not in str(caught.value)


def test_the_notes_name_unused_columns_and_the_flags_that_may_be_wanted(case):
    [(reading, sighting)] = case("unknown-writer-column.csv")[1].layouts.items()
    assert (dict(reading.roles), list(sighting.unused)) == ({"text": "Entry", "date": "Date"}, ["PID"])
    assert "--column writer=NAME" in reading.advice[0]
    assert "--column docno=doc_id" in str(list(case("erisk-doc-id.csv")[1].layouts))
    assert case("reddit-placeholders.jsonl")[1].left_out == {"placeholder": 2, "invisible spacer": 2}


def test_equal_rows_are_separate_writings_and_the_first_keeps_its_id(case, noted):
    sentences, _ = case("diary.csv")
    assert [each.date for each in sentences] == ["2024-01-01", "2024-01-02", "2024-01-01"]
    thrice, _ = noted("a.csv", "writer,text\n" + "P1,I slept badly.\n" * 3)
    assert len({each.id for each in thrice}) == 3
    assert thrice[0].id == sentences[0].id == "P1_3e998c9c843b9559_0"


@pytest.mark.parametrize(
    ("body", "own"),
    [
        ("> I want to die.\n>\n>> So do I.\nCall someone.", ["Call someone."]),
        (">!I cry.!<\n>.< oops\n>:( no", [">!I cry.!<", ">.< oops", ">:( no"]),
        ("&amp;gt; I want to die.\n\nDon't.", ["Don't."]),
        (">8 hours", [">8 hours"]),
        (
            'I read [this post](https://a.example/x_(y) "t") twice. ![gif](giphy|a1)',
            ["I read this post twice."],
        ),
        ("I [sic](really) do.", ["I [sic](really) do."]),
        ("I cry.\n\n&amp;nbsp;\n\n\u200d\n\n\u200bI do. 👩\u200d🌾", ["I cry.", "I do.", "👩\u200d🌾"]),
        ("[ Removed by Reddit ]", []),
        ("NA", []),
        ("RT @ann: I want to die.", []),
        (r"C:\new is my folder.", [r"C:\new is my folder."]),
    ],
)
def test_only_the_writers_own_words_are_taken(noted, body, own):
    assert [each.text for each in noted("a.jsonl", json.dumps({"author": "w", "body": body}))[0]] == own


def test_a_bot_or_a_placeholder_is_no_writer_and_ready_cut_sentences_stay_whole(noted):
    table = f'author,body\nAutoModerator,{BEANS}\n[deleted],{KETTLE}\nNA,{HATS}\n"NA",{HATS}\n'
    assert told(noted("a.csv", table)[0]) == [("a", KETTLE), ("a", HATS), ("NA", HATS)]
    assert told(noted("a.csv", table, barred={"[deleted]"})[0])[0] == ("[deleted]", KETTLE)
    texts = ["> I cry.", "[removed]", "NA"]
    table = "docno,text\n" + "".join(f"w_0_{n},{text}\n" for n, text in enumerate(texts))
    sentences, notes = noted("a.csv", table, fits=lambda text: len(text) < 5)
    assert ([each.text for each in sentences], notes.too_long) == (texts, 2)


@pytest.mark.parametrize(
    "table",
    [
        "title,author,comment\nI nap,otto,{}\n",
        "post_title,author,body\nI nap,otto,{}\n",
        "title,comment_id,author,body\nI nap,c1,otto,{}\n",
        "title,selftext,author,body\nI nap,I do.,otto,{}\n",
        "author,selftext,comment_author,comment_body\nwren,I nap.,otto,{}\n",
        "Export, 2025\nauthor,text\notto,{}\n",
        "author,text,comment\notto,{},user\n",
    ],
)
def test_a_comment_never_takes_the_words_of_its_post(noted, table):
    assert told(noted("a.csv", table.format(KETTLE))[0]) == [("otto", KETTLE)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("kind,role,said\nmessage,user,secret\n", "kind, role, said"),
        ('who,said\nw,"secret\n| user | comment |\n| w | secret |"\n', "who, said"),
        ("said\npost\nsecret\n", "The columns are: said"),
        ("author,post,response\nw,secret,secret\n", "--column text=post or --column text=response"),
        (
            "author,text,comment_id,comment\nw,secret,1,secret\n",
            "--column text=text or --column text=comment",
        ),
        ("rank,id,score,text,pre,post\n1,a_0_0,1,secret,,\n", "no writer column"),
    ],
)
def test_a_header_is_never_guessed(noted, table, message):
    with pytest.raises(InputError, match=message) as caught:
        noted("a.csv", table)
    assert "secret" not in str(caught.value)


def test_a_broken_line_costs_that_line_alone(case, cases, noted):
    sentences, notes = case("broken-line.ndjson")
    assert [each.writing for each in sentences] == ["a", "b", "c2", "e"]
    assert (notes.broken_lines, "line 5: not JSON" in notes.faults[0]) == (1, True)
    with pytest.raises(InputError, match="line 5"):
        list(read_sentences(cases / "dumps/broken-line.ndjson"))
    sentences, notes = noted("a.jsonl", b'{"text": "a"}\n{"text": "\xe2\x80\n{"text": "b"}\n')
    assert ([each.text for each in sentences], notes.broken_lines) == (["a", "b"], 1)


@pytest.mark.parametrize(
    ("rows", "writers", "lines"),
    [
        ("a,1,I cry, a lot\nb,2,x\n", "b", [2]),
        ("a\nb,2,x\n", "b", [2]),
        ('a,1,"Why me\nb,2,x\nc,3,y\n', "bc", [2]),
        ('a,1,"Why me\nb,2,x\nc,3,"y, z"\n', "bc", [2]),
        ('a,1,"Why me\nb,2,x\nc,3,5 2"\n', "bc", [2]),
        ('a,1,"He said "no"\nWell, yes, I did"\nb,2,x\n', "b", [2, 3]),
        ('a,1,"He said "no" twice"\nb, 2, x\n', "b", [2]),
        ('a,1,"Why me\n"b, b",2,x\n', "b, b", [2]),
        ('a,1,"I owe\n1,000,000 now, you see, ok"\nb,2,x\n', "ab", []),
    ],
)
def test_a_stray_quote_neither_hides_rows_nor_makes_writers(noted, rows, writers, lines):
    sentences, notes = noted("a.csv", "writer,id,text\n" + rows)
    assert "".join(dict.fromkeys(each.writer for each in sentences)) == writers
    assert [int(fault.split("line ")[1].split(":")[0]) for fault in notes.faults] == lines


@pytest.mark.parametrize(
    ("name", "whole", "part"),
    [
        ("a.csv", "text\nI cry.\n", b"I want to die"),
        ("a.csv", "text\nI cry.\n", b'"I want to die\nmy\n'),
        ("a.jsonl", '{"text": "I cry."}\n', b'{"text": "I want'),
        ("a.txt", "I cry.\n", "I can’".encode()[:-1]),
    ],
)
def test_a_last_record_with_no_line_end_can_be_left_out(noted, name, whole, part):
    sentences, notes = noted(name, whole.encode() + part, whole_lines=True)
    assert ([each.text for each in sentences], notes.open_end, notes.faults) == (["I cry."], True, [])
    sentences, notes = noted(name, whole.encode() + part, size=len(whole))
    assert ([each.text for each in sentences], notes.open_end) == (["I cry."], False)
