"""Seeded points for the store's tests."""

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
