import numpy as np
import pytest

from symptomrank.corpus.payloads import payload_of, sentence_of
from symptomrank.filters import Filter
from symptomrank.records import Sentence
from symptomrank.store.conditions import FIELDS, NAMES
from symptomrank.store.embedded.collection import EdgeCollection
from symptomrank.store.protocol import Query
from tests.store.points import DIMENSION, unit_vectors

SENTENCES = [
    Sentence(
        f"w_0_{n}",
        "I cry." if n % 2 else "Rain.",
        "w",
        "",
        "",
        f"p{n}",
        f"2021-{n % 12 + 1:02}-28",
        f"g{n % 3}",
        (("a b", f"={n % 5}"),),
    )
    if n % 10
    else Sentence(f"w_0_{n}", "No details.", "w")
    for n in range(120)
]


@pytest.fixture
def vectors(store):
    vectors = np.random.default_rng(0).normal(size=(len(SENTENCES), DIMENSION)).astype("f2").astype("f4")
    assert store.facet("sentences", NAMES, 9) == []
    store.upsert("sentences", range(len(SENTENCES)), vectors, list(map(payload_of, SENTENCES)))
    return vectors


def test_a_filter_chooses_the_points_that_it_admits(store, vectors):
    for filter in [
        Filter.of({"group": "g1"}),
        Filter.of({"group": ["g0", "g2"], "a b": "=3"}),
        Filter.of(since="2021-03-28", until="2021-05"),
        Filter.of({"group": "g1"}, until="2021-02-28"),
        Filter.of(since=2022),
    ]:
        admitted = [n for n, each in enumerate(SENTENCES) if filter.admits(each)]
        queries = [Query(vectors[0], 200, side, filter=filter) for side in (None, True)]
        found, own = ([match.id for match in each] for each in store.search("sentences", queries, True))
        assert found == sorted(admitted, key=lambda n: -vectors[n] @ vectors[0])
        assert own == [n for n in found if n % 2]
        points = store.scroll("sentences", 0, 200, filter)
        assert [sentence_of(point.payload) for point in points] == [SENTENCES[n] for n in admitted]
        assert store.matching(filter) == len(admitted)


def test_a_wide_filter_gives_the_same_page_whether_or_not_the_top_passes_it(tmp_path):
    vectors, collection = unit_vectors(6000).astype("f2").astype("f4"), EdgeCollection(tmp_path / "sentences")
    # The top for the first vector is all left out, and that for its opposite is all let in.
    admitted = np.flatnonzero(vectors @ vectors[0] < 0.2).tolist()
    payloads = [{FIELDS: ["group=out"]} for _ in vectors]
    for row in admitted:
        payloads[row] = {FIELDS: ["group=in"]}
    collection.upsert(list(range(len(vectors))), vectors, payloads)
    probes = [vectors[0], -vectors[0], vectors[1]]
    for limit, offset in (1, 0), (6, 3), (50, 40):
        queries = [Query(each, limit, None, offset, Filter.of({"group": "in"})) for each in probes]
        expected = [sorted(admitted, key=lambda n, v=v: -vectors[n] @ v)[offset:][:limit] for v in probes]
        assert [[id for id, _ in each] for each in collection.search(queries, True)] == expected


def test_the_values_of_deleted_points_are_not_listed(store, vectors, request):
    if "local mode" in request.node.name:
        pytest.skip("local mode has no payload indexes")
    assert sorted(store.facet("sentences", NAMES, 9)) == ["a b", "date", "group"]
    store.delete("sentences", [n for n, each in enumerate(SENTENCES) if each.group != "g1"])
    assert [each for each in store.facet("sentences", FIELDS, 99) if "group" in each] == ["group=g1"]
