"""The embedded engine's files, in this process."""

import random
import shutil
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from symptomrank.errors import UnavailableError
from symptomrank.store import graph, open_store
from symptomrank.store.embedded import layout, read_ahead, rebuild
from symptomrank.store.embedded.collection import EdgeCollection
from symptomrank.store.protocol import Query
from tests.store.points import DIMENSION, files_with, fill, payload, unit_vectors


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sentences"


@pytest.fixture
def collection(path):
    return EdgeCollection(path)


def add(collection, ids):
    as_store = SimpleNamespace(upsert=lambda _, *points: collection.upsert(*points))
    return fill(as_store, ids)


def mark(collection, id, seed):
    marker = random.Random(seed).randbytes(12).hex()
    collection.upsert([id], unit_vectors(1), [payload(id, marker) | {"writer": marker}])
    collection.flush()
    return marker


def rewrite(collection, with_graph=False, abandoned=lambda: False):
    collection.rewrite(DIMENSION, with_graph, abandoned)


@pytest.fixture
def large(collection, monkeypatch):
    """Its vectors: two full segments, and a little more."""
    monkeypatch.setattr(layout, "SEGMENT_POINTS", 2000)
    return np.vstack([add(collection, range(start, start + 500)) for start in range(0, 4500, 500)])


def graphs(path):
    return [
        file for file in path.glob("segments/*/segment.json") if f'"m":{graph.LINKS},' in file.read_text()
    ]


def test_a_growing_collection_gains_segments_and_still_holds_each_point_once(collection, path, monkeypatch):
    monkeypatch.setattr(layout, "SEGMENT_POINTS", 100)
    first = add(collection, range(100))
    for start in (100, 150, 200):
        add(collection, range(start, start + 50))
    collection.upsert([3], first[4:5] * 2, [{"first_person": False}])
    collection.delete([120])
    collection.flush()
    reopened = EdgeCollection(path)
    assert len(list(path.glob("segments/*"))) == 3
    assert reopened.count() == 249
    (matches,) = reopened.search([Query(first[4], 1000, False)], exact=True)
    assert [id for id, _ in matches[:2]] == [3, 4]
    assert sorted(id for id, _ in matches) == [id for id in range(250) if id % 3 or id == 3]


@pytest.mark.parametrize("optimized", [False, True])
def test_a_vacuum_erases_every_version_and_neither_builds_nor_drops_a_graph(collection, path, optimized):
    add(collection, range(200))
    markers = [mark(collection, 7, seed=1)]
    if optimized:
        rewrite(collection, with_graph=True)
    markers.append(mark(collection, 7, seed=2))
    assert files_with(path, markers[1])
    collection.delete([7])
    rewrite(collection)
    assert [files_with(path.parent, marker) for marker in markers] == [[], []]
    assert collection.count() == 199
    assert bool(graphs(path)) == optimized


def test_a_large_collection_is_scanned_by_its_codes_and_gives_the_exact_top(collection, path, large):
    assert layout.has_codes(path) and not graphs(path)
    for side in (None, True):
        queries = [Query(vector, 50, side, offset=5) for vector in unit_vectors(10, seed=3) * 20]
        exact = collection.search(queries, exact=True)
        assert list(map(dict, collection.search(queries, exact=False))) == list(map(dict, exact))
        rough = collection.search(
            [each._replace(limit=200, offset=0, ceilings=True) for each in queries], False
        )
        over = [
            dict(ceilings)[id] - score
            for ceilings, top in zip(rough, exact, strict=True)
            for id, score in top
        ]
        assert np.mean(np.array(over) > 0) > 0.95 and max(over) < 80 / DIMENSION**0.5 / 5


def test_a_vacuum_of_a_large_collection_erases_text_and_keeps_the_codes(collection, path, large):
    marker = mark(collection, 7, seed=1)
    collection.delete([7, 3000])
    rewrite(collection)
    assert (files_with(path.parent, marker), collection.count(), layout.has_codes(path)) == ([], 4498, True)
    assert collection.search([Query(large[8], 1)], exact=False)[0][0][0] == 8


def test_optimize_gives_codes_to_a_large_collection_that_has_a_graph(collection, path, monkeypatch):
    vectors = add(collection, range(1000))
    rewrite(collection, with_graph=True)
    assert graphs(path) and not layout.has_codes(path)
    monkeypatch.setattr(layout, "SEGMENT_POINTS", 1000)
    rewrite(collection, with_graph=True)
    assert layout.has_codes(path) and collection.search([Query(vectors[8], 1)], exact=False)[0][0][0] == 8


def test_a_vacuum_erases_bytes_that_belong_to_no_deleted_point(collection, path):
    marker = mark(collection, 7, seed=1)
    mark(collection, 7, seed=2)
    assert files_with(path, marker)
    rewrite(collection)
    assert files_with(path.parent, marker) == []


def test_searches_go_on_during_a_rewrite_and_one_that_is_abandoned_changes_nothing(collection, path):
    vectors, found = add(collection, range(200)), []

    def search_and_leave():
        found.extend(collection.search([Query(vectors[5], 1)], exact=False)[0])
        return True

    with pytest.raises(UnavailableError, match="changed nothing"):
        rewrite(collection, with_graph=True, abandoned=search_and_leave)
    assert [id for id, _ in found] == [5]
    assert list(path.parent.iterdir()) == [path]
    assert (EdgeCollection(path).count(), graphs(path)) == (200, [])


@pytest.mark.parametrize("steps", [0, 1, 2])
def test_a_crash_while_a_twin_takes_over_leaves_one_whole_collection(collection, path, steps):
    add(collection, range(20))
    collection.flush()
    rebuild.build_twin(path, None, lambda: False)
    for source, target in [(path, path.with_suffix(".old")), (path.with_suffix(".draft"), path)][:steps]:
        source.rename(target)
    assert EdgeCollection(path).count() == 20
    assert list(path.parent.iterdir()) == [path]


def test_a_nearly_full_disk_refuses_writes_and_allows_reads(collection, monkeypatch):
    add(collection, range(20))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    for write in (lambda: add(collection, [30]), lambda: collection.delete([1]), lambda: rewrite(collection)):
        with pytest.raises(UnavailableError, match="disk is full"):
            write()
    assert collection.count() == 20


def test_a_first_scan_reads_the_engines_vector_files_ahead(collection, monkeypatch):
    add(collection, range(50))
    populated, populate = [], read_ahead._populate
    monkeypatch.setattr(read_ahead, "_LEAST_BYTES", 0)
    monkeypatch.setattr(read_ahead, "_populate", lambda file: populate(file) or populated.append(file))
    for _ in range(2):
        assert len(collection.search([Query(unit_vectors(1)[0], 5)], exact=True)[0]) == 5
    assert [file.name for file in populated].count("chunk_0.mmap") == 1


def test_the_graph_that_optimize_builds_is_used_and_finds_nearly_what_a_scan_does(tmp_path):
    """Qdrant scans a segment of under 10 MB. Random points are so hard for a graph that it misses a few."""
    vectors = np.random.default_rng(0).standard_normal((7200, 768), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with closing(open_store(tmp_path, "id", 768)) as store:
        store.upsert("sentences", range(7000), vectors[:7000], [{}] * 7000)
        store.optimize()
        queries = [Query(vector, 100) for vector in vectors[7000:]]
        found, exact = (store.search("sentences", queries, exact) for exact in (False, True))
    recall = np.mean([len(dict(a).keys() & dict(b).keys()) for a, b in zip(found, exact, strict=True)]) / 100
    assert 0.98 < recall < 1
