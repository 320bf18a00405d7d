import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank.corpus import nearest
from symptomrank.filters import EVERYTHING
from symptomrank.pipeline.order import strictly_decreasing
from symptomrank.records import Head
from symptomrank.store.memory import MemoryStore
from symptomrank.store.protocol import Query

POINTS = st.lists(st.tuples(st.integers(-6, 6), st.booleans()), max_size=90)
ONE = np.ones(1, np.float32)


def store_of(points):
    store = MemoryStore()
    vectors = np.array([[value] for value, _ in points], np.float32)
    store.upsert("sentences", range(len(points)), vectors, [{"first_person": side} for _, side in points])
    return store


@settings(derandomize=True, deadline=None, max_examples=150)
@given(POINTS, st.integers(1, 100), st.sampled_from([3, 20, 200_000]))
def test_any_depth_and_any_page_size_give_the_top_through_its_ties(points, depth, page):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nearest, "_PAGE", page)
        (found,) = nearest.nearest(store_of(points), [Query(ONE, depth)], True)
    order = sorted((-value, id) for id, (value, _) in enumerate(points))
    expected = [each for each in order if each[0] <= order[:depth][-1][0]]
    assert list(zip(-found.scores, found.points, strict=True)) == expected


@settings(derandomize=True, deadline=None, max_examples=150)
@given(POINTS, st.integers(1, 200), st.sampled_from([0, 2]))
def test_a_head_gives_every_point_down_to_its_bound_once_and_with_its_prior(points, reach, prior):
    ((found, bound),) = nearest.ceilings(store_of(points), [Head(ONE, 1, prior)], reach, True, EVERYTHING)
    order = sorted((-(value + 1 + prior * side), id) for id, (value, side) in enumerate(points))
    expected = [each for each in order if -each[0] >= bound]
    assert list(zip(-found.scores, found.points, strict=True)) == expected
    assert len(expected) >= min(len(points), reach // 2)


def test_a_million_scores_strictly_decrease_and_the_top_does_not_depend_on_the_depth():
    scores = -np.sort(np.random.default_rng(0).normal(size=1_000_000).round(4))
    spread = strictly_decreasing(scores)
    assert (np.diff(spread) < 0).all()
    assert np.abs(spread - scores).max() < 1e-3
    assert spread[:1000].tolist() == strictly_decreasing(scores[:1000]).tolist()
