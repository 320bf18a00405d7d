"""What every store promises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from symptomrank.errors import InputError
from symptomrank.store.protocol import Query
from tests.store.points import DIMENSION, fill, payload, unit_vectors

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ll]ocal (Qdrant|mode)")


def test_points_come_back_in_the_order_asked_without_the_missing(store):
    vectors = fill(store, range(10))
    points = store.retrieve("sentences", [7, 99, 2, 7], vectors=True)
    assert [(point.id, point.payload) for point in points] == [(id, payload(id)) for id in (7, 2, 7)]
    np.testing.assert_allclose([point.vector for point in points], vectors[[7, 2, 7]], atol=1e-3)
    assert store.retrieve("sentences", [2])[0].vector is None


def test_any_text_and_any_63_bit_id_survive(store):
    ids = np.array([0, 2**53 + 1, 2**63 - 1])
    payloads = [
        {"text": 'a\x00\r\n"\\ 眠れない 😴'},
        {"text": "z" * 1_000_000, "terms": [0.1 + 0.2, -2.0]},
        {},
    ]
    store.upsert("sentences", ids, unit_vectors(3), payloads)
    points = store.retrieve("sentences", list(ids))
    assert [(point.id, point.payload) for point in points] == list(zip(ids.tolist(), payloads, strict=True))


def test_a_fit_comes_back_to_the_bit(store):
    heads = unit_vectors(3) * 37.3
    store.upsert("fits", [1, 2, 3], heads, [{"name": "bdi-ii/1/head"}] * 3)
    np.testing.assert_array_equal([p.vector for p in store.retrieve("fits", [1, 2, 3], vectors=True)], heads)


def test_an_upsert_replaces_the_vector_the_payload_and_the_filter(store):
    fill(store, [3])
    vector = unit_vectors(1, seed=9)
    store.upsert("sentences", [3], vector, [{"first_person": False}])
    assert store.count("sentences") == 1
    assert store.retrieve("sentences", [3])[0].payload == {"first_person": False}
    own, others = store.search("sentences", [Query(vector[0], 5, True), Query(vector[0], 5, False)])
    assert (own, others) == ([], [(3, pytest.approx(1, abs=1e-3))])


@pytest.mark.parametrize("exact", [True, False])
def test_a_mixed_batch_of_queries_matches_brute_force(store, exact):
    vectors = fill(store, range(1200))
    queries = [
        Query(head, limit, side)
        for head in unit_vectors(9, seed=5) * 20
        for limit, side in ((5, None), (1016, True), (150, False))
    ]
    for (head, limit, side, *_), matches in zip(
        queries, store.search("sentences", queries, exact), strict=True
    ):
        scores = {id: vectors[id] @ head for id in range(1200) if side in (None, id % 3 == 0)}
        found = [match.score for match in matches]
        assert len({match.id for match in matches}) == len(matches)
        np.testing.assert_allclose(found, sorted(scores.values(), reverse=True)[:limit], atol=0.02)
        np.testing.assert_allclose(found, [scores[match.id] for match in matches], atol=0.02)


def test_an_offset_passes_over_the_best_and_a_scroll_goes_by_id(store):
    vector = fill(store, [9, 2**62, 0, *range(20, 40)])[0]
    whole, later = store.search("sentences", [Query(vector, 12), Query(vector, 5, offset=7)], exact=True)
    assert [match.id for match in later] == [match.id for match in whole[7:]]
    assert [point[:2] for point in store.scroll("sentences", 0, 3)] == [
        (id, payload(id)) for id in (0, 9, 20)
    ]
    assert [point.id for point in store.scroll("sentences", 38, 10)] == [38, 39, 2**62]
    assert store.scroll("preprocessed", 0, 10) == []


def test_deleting_and_clearing_touch_one_collection(store):
    for collection in ("sentences", "preprocessed", "fits"):
        vectors = fill(store, range(5), collection)
    store.delete("sentences", [1, 3, 99])
    store.clear("fits")
    store.flush()
    assert [store.count(each) for each in ("sentences", "preprocessed", "fits")] == [3, 5, 0]
    assert {match.id for match in store.search("sentences", [Query(vectors[1], 10)])[0]} == {0, 2, 4}


def test_nothing_asked_or_nothing_held_is_no_error(store):
    store.ping()
    store.upsert("sentences", [], np.empty((0, DIMENSION), np.float32), [])
    store.delete("sentences", [])
    store.delete("preprocessed", [1])
    assert store.retrieve("sentences", []) == store.retrieve("preprocessed", [1]) == []
    assert store.search("sentences", []) == []
    assert store.search("preprocessed", [Query(unit_vectors(1)[0], 5)]) == [[]]


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e6])
def test_a_number_that_cant_be_stored_refuses_the_whole_call(store, number):
    vectors = unit_vectors(1500)
    vectors[-1, 0] = number
    with pytest.raises(InputError, match="NaN"):
        store.upsert("sentences", range(1500), vectors, [{}] * 1500)
    with pytest.raises(InputError, match="NaN"):
        store.search("sentences", [Query(vectors[-1], 5)])
    assert store.count("sentences") == 0


def test_a_vector_of_the_wrong_size_refuses_the_whole_call(store):
    good, short = np.ones(DIMENSION, np.float32), np.ones(DIMENSION - 1, np.float32)
    for vectors in ([good, short], [short, short], [good]):
        with pytest.raises(InputError, match=f"{DIMENSION} numbers"):
            store.upsert("sentences", [1, 2], vectors, [{}, {}])
    with pytest.raises(InputError, match=f"{DIMENSION} numbers"):
        store.search("sentences", [Query(short, 5)])
    assert store.count("sentences") == 0


def test_loading_optimizing_and_vacuuming_keep_every_point_in_reach(store):
    store.end_load()
    store.begin_load()
    vectors = fill(store, range(300))
    store.end_load()
    store.optimize()
    store.delete("sentences", [0])
    later = fill(store, range(300, 310))
    store.vacuum()
    assert store.count("sentences") == 309
    answers = store.search("sentences", [Query(vectors[3], 1, True), Query(later[1], 1, False)])
    assert [matches[0].id for matches in answers] == [3, 301]


def test_threads_get_their_own_answers(store, request):
    if "local mode" in request.node.name:
        pytest.skip("local mode is not thread-safe")

    def write_and_find(id):
        return store.search("sentences", [Query(fill(store, [id])[0], 1)])[0][0].id

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_find, range(24))) == list(range(24))
