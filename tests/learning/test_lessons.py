import pytest

from symptomrank.errors import InputError
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index
from tests.files import ids, trec

TRAIN = {"t_0_0": "I nap all afternoon.", "t_0_1": "My cat sleeps all day.", "t_0_2": "I never cry."}


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "qrels").write_text("16 0 t_0_0 1\n16 0 t_0_1 0\n10 0 t_0_2 1\n10 0 absent_0_0 1\n")
    return tmp_path / "qrels", trec(tmp_path / "train" / "a.trec", TRAIN)


def test_learn_and_index_rank_alike_in_either_order(workspace, empty, lesson):
    before = workspace.rank(16).hits
    assert workspace.learn(*lesson).missing == ("absent_0_0",)
    empty.learn(*lesson)
    index(empty, SAMPLE)
    for method in ("learned", "config1"):
        assert workspace.rank(16, method).hits == empty.rank(16, method).hits
    assert workspace.rank(16).hits != before
    assert not set(ids(workspace.rank(16))) & set(TRAIN)
    assert workspace.rank(16).provenance["judgments"]["count"] == 3


def test_a_corrected_file_takes_the_place_of_its_earlier_judgments(empty, lesson):
    empty.learn(*lesson)
    lesson[0].write_text("16 0 t_0_1 1\n")
    empty.learn(*lesson)
    assert [(j.sentence.id, j.relevant) for j in empty.folder.training().judgments] == [("t_0_1", True)]


def test_ids_that_collide_between_years_keep_their_own_texts(empty, lesson, tmp_path):
    empty.learn(*lesson)
    (tmp_path / "later").write_text("16 0 t_0_0 1\n")
    later = trec(tmp_path / "b.trec", {"t_0_0": "I wake at four."})
    with pytest.raises(InputError, match="t_0_0"):
        empty.learn(tmp_path / "later", [lesson[1], later])
    empty.learn(tmp_path / "later", later)
    examples = empty.folder.examples(empty.questionnaire.find(16))
    assert {each.text for each in examples} == {"I nap all afternoon.", "I wake at four."}


def test_judgments_that_cannot_teach_are_refused(empty, lesson):
    with pytest.raises(InputError, match="None of the 4 sentences"):
        empty.learn(lesson[0])
    lesson[0].write_text("22 0 t_0_0 1\n")
    with pytest.raises(InputError, match="symptom 22"):
        empty.learn(*lesson)


def test_a_later_file_overrules_an_earlier_one_either_way(empty, lesson, tmp_path):
    empty.learn(*lesson)
    (tmp_path / "fixed").write_text("16 0 t_0_0 0\n16 0 t_0_1 1\n")
    assert empty.learn(tmp_path / "fixed", lesson[1]).relabelled == 2
    labels = {j.sentence.id: j.relevant for j in empty.folder.training().judgments}
    assert labels == {"t_0_0": False, "t_0_1": True, "t_0_2": True}
