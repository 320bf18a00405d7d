"""The top sentences for a query vector, with the first-person prior and feedback where it has them."""

from collections.abc import Sequence

import numpy as np

from symptomrank.folder import Folder, sentence_of
from symptomrank.learning.heads import Head, feedback_depth, with_feedback
from symptomrank.records import Hit, Vectors
from symptomrank.store.protocol import Collection, Match, Query

_TIE_MARGIN = 16


class FirstStage:
    def __init__(self, folder: Folder, exact: bool, collection: Collection = "sentences") -> None:
        self._folder = folder
        self._exact = exact
        self._collection = collection

    def nearest(self, vector: Vectors, depth: int) -> list[Hit]:
        return self.top([Head(vector, 0.0, 0.0, 0.0)], depth)[0]

    def fed_back(self, heads: Sequence[Head], corpus_size: int) -> list[Head]:
        """Each head, moved toward its own top sentences."""
        depth = feedback_depth(corpus_size)
        if not depth or not any(head.feedback for head in heads):
            return list(heads)
        moved = []
        for head, matches in zip(heads, self.matches(heads, depth), strict=True):
            points = self._folder.points([match.id for match in matches[:depth]], vectors=True)
            if head.feedback and points:
                vectors = np.array([point.vector for point in points], np.float32)
                head = with_feedback(head, vectors)
            moved.append(head)
        return moved

    def top(self, heads: Sequence[Head], depth: int) -> list[list[Hit]]:
        """Best first, and equal scores by id, also at the cut-off."""
        lists = []
        for matches in self.matches(heads, depth):
            scores = dict(matches)
            points = self._folder.points(list(scores))
            points.sort(key=lambda point: (-scores[point.id], point.payload["id"]))
            lists.append(
                [
                    Hit(rank, scores[p.id], sentence_of(p.payload), rank)
                    for rank, p in enumerate(points[:depth], 1)
                ]
            )
        return lists

    def matches(self, heads: Sequence[Head], depth: int) -> list[list[Match]]:
        """For each head, its `depth` best and all that tie with the last of them."""
        # The prior can't be part of a dot product, so each side of it is a filtered query of its own.
        sides = [
            (number, side)
            for number, head in enumerate(heads)
            for side in ((True, False) if head.prior else (None,))
        ]
        found: dict[tuple[int, bool | None], list[Match]] = {}
        asked, limit = sides, depth + _TIE_MARGIN
        while asked:
            queries = [Query(heads[number].vector, limit, side) for number, side in asked]
            answers = self._folder.store.search(self._collection, queries, self._exact)
            for (number, side), matches in zip(asked, answers, strict=True):
                shift = heads[number].bias + heads[number].prior * bool(side)
                found[number, side] = [Match(id, score + shift) for id, score in matches]
            best = [
                _through_ties(
                    [m for side in (True, False, None) for m in found.get((number, side), ())], depth
                )
                for number in range(len(heads))
            ]
            asked = [
                key
                for key in asked
                if len(found[key]) == limit and found[key][-1].score >= best[key[0]][-1].score
            ]
            limit *= 4
        return best if heads else []


def _through_ties(matches: list[Match], depth: int) -> list[Match]:
    matches.sort(key=lambda match: (-match.score, match.id))
    return matches[:depth] + [match for match in matches[depth:] if match.score == matches[depth - 1].score]
