import numpy as np
import pytest

from symptomrank import Run, fuse, read_run
from symptomrank.errors import InputError, NotReadyError

ONE = Run("one", {1: {"a": 30.0, "b": 20.0, "c": 10.0}}, {"questionnaire": {"name": "adhd"}}, {(1, "t")})
TWO = Run("two", {1: {"c": -1.0, "d": -2.0}, 2: {"a": 5.0}}, {"seed": 3}, {(2, "u")})


def test_reciprocal_ranks_are_added_by_weight():
    expected = {"c": 1 / 63 + 2 / 61, "d": 2 / 62, "a": 1 / 61, "b": 1 / 62}
    scores = fuse([ONE, TWO], weights=[1, 2]).scores
    assert list(scores[1]) == list(expected) and scores[1] == pytest.approx(expected)
    assert list(scores[2]) == ["a"]


def test_scaled_scores_are_added_and_left_with_no_ties():
    scores = fuse([ONE, TWO], "sum").scores[1]
    assert scores == pytest.approx({"c": 1, "a": 1, "b": 0.5, "d": 0})
    assert (np.diff(np.float32(list(scores.values()))) < 0).all()


def test_two_submissions_fuse_into_one_that_can_be_submitted():
    runs = [Run(name, {1: {f"{name}{n}": n for n in range(1000)}}) for name in "xy"]
    assert (len(fuse(runs).scores[1]), len(fuse(runs, limit=1500).scores[1])) == (1000, 1500)


def test_a_saved_fusion_keeps_what_its_parts_came_from(tmp_path):
    fuse([fuse([ONE]), TWO]).save(tmp_path / "f.run")
    run = read_run(tmp_path / "f.run")
    assert (run.trained_on, run.questionnaire) == ({(1, "t"), (2, "u")}, "adhd")
    assert run.provenance["parts"][1] == {"name": "two", "weight": 1, "provenance": {"seed": 3}}


def test_an_unfinished_part_makes_an_unfinished_run(tmp_path):
    with pytest.raises(NotReadyError, match="unfinished"):
        fuse([ONE, Run("part", TWO.scores, complete=False)]).save(tmp_path / "f.run")


@pytest.mark.parametrize(
    ("runs", "options", "cause"),
    [
        ([], {}, "no runs"),
        ([ONE, TWO], {"weights": [1]}, "one weight for each"),
        ([ONE, TWO], {"weights": [1, float("nan")]}, "A weight is"),
        ([ONE], {"how": "max"}, "Can't fuse by max"),
        ([ONE, Run("b", {}, {"questionnaire": {"name": "bdi-ii"}})], {}, "different questionnaires"),
    ],
)
def test_a_meaningless_fusion_is_refused(runs, options, cause):
    with pytest.raises(InputError, match=cause):
        fuse(runs, **options)
