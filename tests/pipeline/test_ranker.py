import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank import Workspace
from symptomrank.errors import InputError, NotFoundError, NotReadyError, TooLargeError
from symptomrank.pipeline.order import strictly_decreasing
from symptomrank.text import digest
from symptomrank_indexer import index
from tests.files import ids, trec


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e6, 1e6) | st.sampled_from([0.0, 0.5, 1.0]), max_size=60), st.integers(1, 17))
def test_scores_strictly_decrease_as_float32_and_barely_move(scores, repeats):
    scores = sorted(scores * repeats, reverse=True)
    spread = strictly_decreasing(scores)
    assert spread.dtype == np.float32
    assert (np.diff(spread) < 0).all()
    assert np.allclose(spread, scores, rtol=0, atol=1e-3 * max(map(abs, [1, *scores])))


def test_ties_break_by_id_also_at_the_cut_off(empty, tmp_path):
    names = [f"w_0_{n:04}" for n in range(1100)]
    index(empty, trec(tmp_path / "a.trec", [(name, "I can't sleep.") for name in reversed(names)]))
    for method in ("config1", "learned"):
        ranking = empty.rank(16, method)
        assert ids(ranking) == names[:1000]
        assert (np.diff(np.float32([hit.score for hit in ranking.hits])) < 0).all()


def test_the_default_ranks_a_small_corpus_whole_with_the_topic_on_top(workspace):
    (head,) = workspace.parts.fits.heads([workspace.questionnaire.find(16)], workspace.parts.snapshot())
    assert head.prior > 0
    ranking = workspace.rank("sleep")
    assert sorted(ids(ranking)) == sorted(each.id for each in workspace.parts.corpus.background().sentences)
    assert (
        sum(any(word in hit.sentence.text for word in ("sle", "wak", "bed")) for hit in ranking.hits[:10])
        >= 8
    )


def test_a_ranking_is_kept_until_something_changes_and_outlives_the_process(workspace, tmp_path):
    first = workspace.rank(16)
    assert workspace.rank(16) is workspace.cached(16) is first
    with Workspace(workspace.settings) as other:
        assert other.rank(16).hits == first.hits
        index(other, trec(tmp_path / "a.trec", {"new_0_0": "I lie awake all night."}))
    assert workspace.cached(16) is None
    assert "new_0_0" in ids(workspace.rank(16))


def test_fits_are_named_points(workspace):
    workspace.rank(1, "config1")
    (point,) = workspace.parts.store.retrieve("fits", [digest("bdi-ii/1/centroid")], vectors=True)
    assert point.payload["name"] == "bdi-ii/1/centroid"
    assert np.linalg.norm(point.vector) == pytest.approx(1, abs=1e-3)


def test_what_cannot_be_ranked_says_why(workspace, empty):
    with pytest.raises(NotReadyError, match="symptomrank index"):
        empty.rank(1)
    assert not empty.settings.data.exists()
    with pytest.raises(NotFoundError, match="sadness"):
        workspace.rank(22)
    with pytest.raises(NotFoundError, match="config1"):
        workspace.rank(1, "config9")
    with pytest.raises(NotReadyError, match="--fine-tune"):
        workspace.rank(1, "tuned")


def test_search_finds_a_sentence_by_its_text_and_its_neighbours_by_its_id(workspace):
    sentence = workspace.rank(16).hits[0].sentence
    found = [hit.sentence for hit in workspace.search(sentence.text, 6)]
    assert found[0] == sentence
    assert [hit.sentence for hit in workspace.similar(sentence.id, 5)] == found[1:]
    with pytest.raises(InputError):
        workspace.search(" ")
    with pytest.raises(TooLargeError):
        workspace.search("a" * 50_001)
