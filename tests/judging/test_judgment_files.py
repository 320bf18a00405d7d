import pytest

from symptomrank import Qrel
from symptomrank.errors import InputError, NotFoundError
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index
from tests.files import ids, trec

TRAIN = {"t_0_0": "I nap all afternoon.", "t_0_1": "My cat sleeps all day.", "t_0_2": "I never cry."}


@pytest.fixture
def judged(tmp_path):
    (tmp_path / "qrels").write_text("16 0 t_0_0 1\n16 0 t_0_1 0\n10 0 t_0_2 1\n10 0 absent_0_0 1\n")
    return tmp_path / "qrels", trec(tmp_path / "train" / "a.trec", TRAIN)


def test_learn_and_index_rank_alike_in_either_order(workspace, empty, judged):
    before = workspace.rank(16).hits
    assert workspace.learn(*judged).missing == ("absent_0_0",)
    empty.learn(*judged)
    index(empty, SAMPLE)
    for method in ("learned", "config1"):
        assert workspace.rank(16, method).hits == empty.rank(16, method).hits
    assert workspace.rank(16).hits != before
    assert not set(ids(workspace.rank(16))) & set(TRAIN)
    assert workspace.rank(16).provenance["judgments"]["count"] == 3


def test_a_corrected_file_takes_the_place_of_its_earlier_judgments(empty, judged):
    empty.learn(*judged)
    judged[0].write_text("16 0 t_0_1 1\n")
    empty.learn(*judged)
    assert [(j.sentence.id, j.relevant) for j in empty.parts.snapshot().training.judgments] == [
        ("t_0_1", True)
    ]


def test_ids_that_collide_between_years_keep_their_own_texts(empty, judged, tmp_path):
    empty.learn(*judged)
    (tmp_path / "later").write_text("16 0 t_0_0 1\n")
    later = trec(tmp_path / "b.trec", {"t_0_0": "I wake at four."})
    with pytest.raises(InputError, match="t_0_0"):
        empty.learn(tmp_path / "later", [judged[1], later])
    empty.learn(tmp_path / "later", later)
    examples = empty.parts.snapshot().training.examples(empty.questionnaire.find(16))
    assert {each.text for each in examples} == {"I nap all afternoon.", "I wake at four."}


def test_judgments_that_cannot_teach_are_refused(empty, judged):
    with pytest.raises(InputError, match="None of the 4 sentences"):
        empty.learn(judged[0])
    judged[0].write_text("22 0 t_0_0 1\n")
    with pytest.raises(InputError, match="symptom 22"):
        empty.learn(*judged)


def test_a_later_file_overrules_an_earlier_one_either_way(empty, judged, tmp_path):
    empty.learn(*judged)
    (tmp_path / "fixed").write_text("16 0 t_0_0 0\n16 0 t_0_1 1\n")
    assert empty.learn(tmp_path / "fixed", judged[1]).relabelled == 2
    labels = {j.sentence.id: j.relevant for j in empty.parts.snapshot().training.judgments}
    assert labels == {"t_0_0": False, "t_0_1": True, "t_0_2": True}


def test_unlearning_a_file_gives_back_the_earlier_ranking_even_once_the_file_is_gone(workspace, judged):
    before = workspace.rank(16).hits
    workspace.learn(*judged)
    judged[0].unlink()
    with pytest.raises(NotFoundError, match=str(judged[0])):
        workspace.unlearn("other.qrels")
    assert workspace.unlearn("elsewhere/qrels") == 3
    assert (workspace.rank(16).hits, workspace.rank(16).trained_on) == (before, set())


def test_unlearning_brings_back_the_label_that_was_overruled(empty, judged):
    empty.learn(*judged)
    later = [Qrel(16, "t_0_0", False)]
    assert empty.learn(later, judged[1]).relabelled == 1
    assert empty.unlearn(later) == 1
    assert [j.relevant for j in empty.parts.snapshot().training.judgments if j.sentence.id == "t_0_0"] == [
        True
    ]


def test_a_unanimous_sentence_weighs_more_than_a_disputed_one(workspace):
    one, other = ids(workspace.rank(1))[-2:]
    majority = [Qrel(16, one, True), Qrel(16, other, True)]

    def lead(agreed):
        assert workspace.learn(majority, unanimous=[Qrel(16, agreed, True)]).disputed == 1
        scores = {hit.sentence.id: hit.score for hit in workspace.rank(16).hits}
        return scores[one] - scores[other]

    assert lead(one) > lead(other)
    with pytest.raises(InputError, match="majority judgments first"):
        workspace.learn(majority[:1], unanimous=majority)
