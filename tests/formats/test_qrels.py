import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symptomrank.errors import InputError
from symptomrank.formats.qrels import format_qrels, parse_qrels, read_qrels
from symptomrank.records import Qrel
from tests.formats.seeded import seeded

FIVE = [(1, "a_0_0", True), (1, "a_0_1", False), (1, "b_0_0", True), (2, "c_0_0", True), (2, "c_0_1", False)]


@pytest.mark.parametrize("name", ["trec.txt", "2023.csv", "2024.csv", "2025.csv", "spreadsheet.csv"])
def test_each_form_gives_the_same_five_judgments(cases, name):
    assert read_qrels(cases / f"qrels-{name}") == FIVE


def test_grades_are_kept_and_written_back():
    qrels = parse_qrels(b"1 0 a 3\n1 0 b 1\n1 0 c -1\n", "q")
    assert [qrel.relevant for qrel in qrels] == [3, True, False]
    assert all(parse_qrels(format_qrels(qrels, form).encode(), "q") == qrels for form in ("trec", "erisk"))


@pytest.mark.parametrize(
    "content",
    [
        "# batch 1, by ann\n#1 0 b_0_0 1\n1 0 a_0_0 1\n\n  # 1 0 c_0_0 1\n1 0 a_0_1 0\n",
        "#\tquery\tdoc_id\trel\n1\t1\ta_0_0\t1\n2\t1\ta_0_1\t0\n",
        "text,query,doc_id,rel\n#tired,1,a_0_0,1\n# so,1,a_0_1,0\n",
    ],
)
def test_a_hash_starts_a_comment_only_in_trec_lines(content):
    assert parse_qrels(content.encode(), "q") == FIVE[:2]


def test_a_conflict_names_both_lines(cases):
    with pytest.raises(InputError, match=r"qrels-conflict\.txt, line 3: a_0_0 .* line 1"):
        read_qrels(cases / "qrels-conflict.txt")


@pytest.mark.parametrize(
    "content",
    [
        'Relevant,Text,Doc ID,Symptom\nyes,"a, b",a_0_0,1\nno,c,a_0_1,1\n',
        ",query,q0,docid,rel\n0,1.0,0,a_0_0,1.0\n1,1.0,0,a_0_1,0.0\n",
        "Labels for task 1\n01  Q0\ta_0_0 1\n01  Q0\ta_0_1 -1\n",
        '"1", "a_0_0", "True"\n"1", "a_0_1", "False"\n',
        "query doc_id rel\n1 a_0_0 1\nquery doc_id rel\n1 a_0_1 0\n",
    ],
)
def test_other_orders_names_and_labels_are_read(content):
    assert parse_qrels(content.encode(), "q") == FIVE[:2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0 a_0_0 maybe\n1 0 b_0_0 1\n", "line 1: the label"),
        ("1 0 a_0_0\n1 0 b_0_0 1\n", "line 1: the label"),
        ("Q1 0 a_0_0 1\n1 0 b_0_0 1\n", "line 1: the symptom"),
        ("#N/A 0 a 1\n1 0 b 1\n", "line 1: the symptom"),
        ("about 1\t0\ta_0_0\t1\n1\t0\tb_0_0\t1\n", "line 1: the row has 5 cells"),
        ("1 0 a_0_0 1\n1 0 b_0_0 0.5\n", "line 2: the label"),
        ("query,doc_id,relevant\n1,a_0_0,\n", "line 2: the label"),
        ("query,doc_id,relevant\n1,a 0,1\n", "line 2: the sentence id"),
        ("1 0 a_0_0 1\n1 0 b_0\n", "line 2: the row has 3 cells"),
        ("1 Q0 a_0_0 1 2.5 mine\n", "line 1: the row has 6 cells"),
        ("query,doc_id,relevant\n", "holds no judgments"),
        ("", "has no rows"),
    ],
)
def test_a_faulty_row_is_never_passed_over(content, message):
    with pytest.raises(InputError, match=message):
        parse_qrels(content.encode(), "q")


@seeded
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 999), st.text("aA1_=-@é%.", min_size=1)), st.booleans(), min_size=1
    ),
    st.sampled_from(["trec", "erisk"]),
)
def test_what_is_written_is_read_back(labels, form):
    qrels = [Qrel(*key, relevant) for key, relevant in labels.items()]
    assert parse_qrels(format_qrels(qrels, form).encode(), "q") == qrels


@pytest.mark.parametrize(("form", "name"), [("trec", "qrels-trec.txt"), ("erisk", "qrels-2025.csv")])
def test_judgments_are_written_as_the_field_writes_them(cases, form, name):
    assert format_qrels(read_qrels(cases / name), form) == (cases / name).read_text()


def test_judgments_and_runs_load_nothing_heavy():
    code = "import sys, symptomrank.formats.qrels, symptomrank.formats.runs; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pydantic", "sentencex"} & set(loaded.split())
