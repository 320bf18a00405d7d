import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank.corpus import nearest
from symptomrank.pipeline.order import strictly_decreasing
from symptomrank.records import Head
from symptomrank.store.memory import MemoryStore


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.integers(-6, 6), st.booleans()), max_size=90),
    st.integers(1, 100),
    st.sampled_from([0, 2]),
    st.sampled_from([3, 20, 200_000]),
)
def test_any_depth_and_any_page_size_give_the_top_through_its_ties(points, depth, prior, page):
    store = MemoryStore()
    vectors = np.array([[value] for value, _ in points], np.float32)
    store.upsert("sentences", range(len(points)), vectors, [{"first_person": side} for _, side in points])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nearest, "_PAGE", page)
        (found,) = nearest.nearest(store, [Head(np.ones(1, np.float32), 1, prior)], depth, True)
    order = sorted((-(value + 1 + prior * side), id) for id, (value, side) in enumerate(points))
    expected = [each for each in order if each[0] <= order[:depth][-1][0]]
    assert list(zip(-found.scores, found.points, strict=True)) == expected


def test_a_million_scores_strictly_decrease_and_the_top_does_not_depend_on_the_depth():
    scores = -np.sort(np.random.default_rng(0).normal(size=1_000_000).round(4))
    spread = strictly_decreasing(scores)
    assert (np.diff(spread) < 0).all()
    assert np.abs(spread - scores).max() < 1e-3
    assert spread[:1000].tolist() == strictly_decreasing(scores[:1000]).tolist()
