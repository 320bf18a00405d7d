from dataclasses import replace

import pytest

from symptomrank.errors import InputError, NotReadyError
from symptomrank.formats.runs import Run, parse_run, read_run


def test_a_run_is_its_tag_and_its_scores(cases):
    scores = {1: {"a_0_0": 10, "a_0_1": 10, "b_0_0": 9}, 2: {"c_0_0": 5}}
    assert read_run(cases / "tied.run") == Run("tied", scores)


def test_a_repeated_id_is_named_with_its_line(cases):
    with pytest.raises(InputError, match=r"repeated-id\.run, line 2: a_0_0 is ranked twice"):
        read_run(cases / "repeated-id.run")


def test_a_table_without_a_tag_is_named_after_its_file():
    assert parse_run(b"qid,docno,score\n1,a_0_0,-1e-3\n", "x/mine.csv") == Run("mine", {1: {"a_0_0": -0.001}})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 Q0 a_0_0 1 nan r\n", "line 1: the score"),
        ("1 Q0 a_0_0 1 2,5 r\n", "line 1: the score"),
        ("1 Q0 a_0_0 1 2 r\n1 Q0 b_0_0 2\n", "line 2: the row has 4 cells"),
        ("1 0 a_0_0 1\n", "line 1: the row has 4 cells. Expected: symptom Q0 id rank score name"),
        ("1 Q0 a_0_0 1 2 r1 Q0 b_0_0 2 1 r\n", "line 1: the row has 11 cells"),
        ("symptom,id,score\n", "ranks no sentences"),
    ],
)
def test_a_faulty_run_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        parse_run(content.encode(), "r")


MINE = Run("mine", {2: {"a": 1.0, "b": 1.0, "c": 3.0}}, {"seed": 1}, {(2, "t")})


@pytest.mark.parametrize("name", ["a.run", "a.csv"])
def test_a_saved_run_reads_back_with_its_provenance(tmp_path, name):
    replace(MINE, scores={1: {"old": 1.0}}).save(tmp_path / name)
    MINE.save(tmp_path / name)
    run = read_run(tmp_path / name)
    assert (run, run.provenance, run.trained_on) == (MINE, MINE.provenance, MINE.trained_on)


def test_an_unfinished_run_is_saved_only_on_request_and_stays_marked(tmp_path):
    partial = replace(MINE, complete=False)
    with pytest.raises(NotReadyError, match="unfinished"):
        partial.save(tmp_path / "a.run")
    assert not list(tmp_path.iterdir())
    partial.save(tmp_path / "a.run", allow_incomplete=True)
    assert not read_run(tmp_path / "a.run").complete


def test_a_frame_has_the_columns_of_pyterrier():
    assert MINE.to_pandas().to_dict("list") == {
        "qid": ["2"] * 3,
        "docno": ["c", "b", "a"],
        "score": [3, 1, 1],
        "rank": [0, 1, 2],
    }
