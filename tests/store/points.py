"""Seeded points for the store's tests."""

import subprocess

import numpy as np

DIMENSION = 32


def unit_vectors(count, seed=0):
    vectors = np.random.default_rng(seed).standard_normal((count, DIMENSION), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def payload(id, text=None):
    return {"text": text or f"sentence {id}", "writer": f"w{id % 7}", "first_person": id % 3 == 0}


def fill(store, ids, collection="sentences"):
    ids = list(ids)
    vectors = unit_vectors(len(ids), seed=ids[0])
    store.upsert(collection, ids, vectors, [payload(id) for id in ids])
    return vectors


def files_with(folder, marker):
    """A byte search. Payloads are compressed, so only a random marker is sure to be found."""
    found = subprocess.run(["grep", "-rlF", marker, folder], capture_output=True, text=True)
    assert found.returncode in (0, 1), found.stderr
    return found.stdout.splitlines()
