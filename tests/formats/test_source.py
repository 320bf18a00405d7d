"""Every format, as people save it."""

import re

import pytest

from symptomrank.errors import InputError, TooLargeError
from symptomrank.formats.qrels import parse_qrels
from symptomrank.formats.runs import parse_run
from symptomrank.limits import RECORD_CHARACTERS

TEXT = "I’m tired of the café."
FILES = {
    "a.trec": f"<DOC>\n<DOCNO>w_0_0</DOCNO>\n<TEXT>{TEXT}</TEXT>\n</DOC>\n",
    "a.jsonl": f'{{"writer": "w", "text": "{TEXT}"}}\n',
    "a.csv": f'writer,text\nw,"{TEXT}"\n',
    "a.tsv": f"writer\ttext\nw\t{TEXT}\n",
    "a.xml": f"<INDIVIDUAL>\n<ID>w</ID>\n<WRITING><TEXT>{TEXT}</TEXT></WRITING>\n</INDIVIDUAL>\n",
    "a.txt": f"{TEXT}\n",
    "a.qrels": "query,doc_id,relevant\n1,é_0_0,True\n2,b_0_0,False\n",
    "a.run": "1 Q0 é_0_0 1 2.5 mine\n1 Q0 b_0_0 2 1.5 mine\n",
}
CORPORA = list(FILES)[:6]
NAMES = re.compile(r"</?\w+>|writer|text|query|doc_id|relevant|True|False|Q0")
SAVES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank rows": lambda text: ("\n" * 30 + text.replace("\n", "\n \n\n")).encode(),
    "other case": lambda text: NAMES.sub(lambda name: name[0].swapcase(), text).encode(),
}


@pytest.fixture
def parse(read):
    def parse(name, data):
        parser = {"a.qrels": parse_qrels, "a.run": parse_run}.get(name)
        return parser(data, name) if parser else read(name, data)

    return parse


@pytest.mark.parametrize("name", CORPORA)
def test_the_clean_file_gives_its_sentence(read, name):
    assert [sentence.text for sentence in read(name, FILES[name])] == [TEXT]


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", FILES)
def test_a_file_saved_another_way_gives_the_clean_result(parse, name, save):
    assert parse(name, SAVES[save](FILES[name])) == parse(name, FILES[name].encode())


@pytest.mark.parametrize(
    "title", ["", "Export of 2025\n", "Text;;\n;;\n", "sep=;\n", "2025 labels, task 1\n"]
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.qrels", "a.run"])
def test_a_table_with_semicolons_and_a_title_gives_the_clean_result(parse, name, title):
    saved = title + re.sub(" " if name == "a.run" else "[,\t]", ";", FILES[name]) + ";;\n"
    assert parse(name, saved.encode()) == parse(name, FILES[name].encode())


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("name", FILES)
def test_an_encoding_that_would_be_a_guess_is_refused_with_the_cure(parse, name, encoding):
    with pytest.raises(InputError, match=rf"{name}, line \d: .*Save it with the UTF-8 encoding"):
        parse(name, FILES[name].encode(encoding))


def test_a_bad_byte_is_placed_on_its_line_deep_in_a_file(read):
    with pytest.raises(InputError, match="line 300001: the text is not UTF-8"):
        read("a.jsonl", b"\r\n" * 300_000 + b"\xe9 \n")


@pytest.mark.parametrize("name", CORPORA)
def test_an_empty_file_has_no_sentences(read, name):
    assert read(name, "") == []


@pytest.mark.parametrize("name", CORPORA)
def test_a_record_near_the_limit_is_read_whole(read, name):
    text = "a" * (RECORD_CHARACTERS - 200)
    assert [sentence.text for sentence in read(name, FILES[name].replace(TEXT, text))] == [text]


@pytest.mark.parametrize("name", CORPORA)
def test_a_record_past_the_limit_is_refused(read, name):
    with pytest.raises(TooLargeError, match="limit of 1,000,000 characters"):
        read(name, FILES[name].replace(TEXT, "a" * (RECORD_CHARACTERS + 1)))


@pytest.mark.parametrize(
    ("name", "start"), [("a.trec", "<DOC>"), ("a.csv", 'writer,text\nw,"'), ("a.xml", "<a>")]
)
def test_a_record_that_never_ends_is_refused_at_the_limit(read, name, start):
    with pytest.raises(TooLargeError):
        read(name, start + ("a" * 999 + "\n") * 2000)
