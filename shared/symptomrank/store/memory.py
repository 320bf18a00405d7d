"""A few thousand points in NumPy arrays, for a fold of a cross-validation or a shortlist."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from symptomrank.records import Vectors
from symptomrank.store.protocol import Collection, Match, Payload, Point, Query


class MemoryStore:
    """Threads may share it once it is filled."""

    def __init__(self, sentences: Sequence[Point] = ()) -> None:
        self._points: defaultdict[Collection, dict[int, Point]] = defaultdict(dict)
        self._points["sentences"] = {point.id: point for point in sentences}

    def upsert(
        self, collection: Collection, ids: Sequence[int], vectors: Vectors, payloads: Sequence[Payload]
    ) -> None:
        self._points[collection].update(zip(ids, map(Point, ids, payloads, vectors), strict=True))

    def retrieve(self, collection: Collection, ids: Sequence[int], vectors: bool = False) -> list[Point]:
        held = self._points[collection]
        return [held[id] for id in ids if id in held]

    def search(
        self, collection: Collection, queries: Sequence[Query], exact: bool = False
    ) -> list[list[Match]]:
        points = list(self._points[collection].values())
        if not points:
            return [[] for _ in queries]
        vectors = np.array([point.vector for point in points], np.float32)
        first_person = np.array([point.payload.get("first_person") for point in points])
        answers = []
        for query in queries:
            scores = vectors @ query.vector
            order = np.argsort(-scores, kind="stable")
            if query.first_person is not None:
                order = order[first_person[order] == query.first_person]
            rows = order[query.offset : query.offset + query.limit].tolist()
            answers.append([Match(points[row].id, float(scores[row])) for row in rows])
        return answers
