"""The exact top of a score that is no dot product.

The store orders the sentences by a linear ceiling of the score. They are read in that order and scored, until the
ceiling falls below the list's last score.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from symptomrank.corpus.nearest import Ceilings, Matches, ceilings
from symptomrank.corpus.reader import CorpusReader
from symptomrank.learning.heads import feedback_depth, with_feedback
from symptomrank.learning.scoring import Learned, Panel, Traits
from symptomrank.pipeline.candidates import AT_ONCE, Candidates
from symptomrank.pipeline.request import ALL, Request
from symptomrank.records import Head, Vectors

_ROUNDING = 0.02
"""The store multiplies in float16, so its ceiling may be lower by this much."""
_FIRST_REACH, _FURTHER = 4, 4
"""A second scan costs more than a longer list, so the first asks for more ids than are likely to be read."""
_LEAST_READ = 128
_REMEMBERED = 200_000
SHORTLIST_DEPTH = 500


class _Scores:
    """Of points, for every symptom. They are remembered, since one symptom's candidates are often another's."""

    def __init__(self, corpus: CorpusReader, learned: Learned) -> None:
        self._corpus, self._learned = corpus, learned
        self._known: dict[int, Vectors] = {}

    def of(self, points: NDArray[np.int64], place: int) -> Matches:
        """Less those that have left the index."""
        known = self._known
        if len(known) > _REMEMBERED:
            known.clear()
        if new := self._corpus.points([each for each in points.tolist() if each not in known], vectors=True):
            vectors = np.array([each.vector for each in new], np.float32)
            rows = self._learned.scores(vectors, Traits.of([each.payload["text"] for each in new]))
            known.update(zip([each.id for each in new], rows, strict=True))
        there = [each for each in points.tolist() if each in known]
        return Matches(
            np.array(there, np.int64), np.array([known[each][place] for each in there], np.float64)
        )


def highest(
    corpus: CorpusReader, learned: Learned, places: Sequence[int], request: Request
) -> Iterator[Candidates]:
    """For the symptom at each place in the questionnaire."""
    scores, depth = _Scores(corpus, learned), request.depth

    def search(heads: Sequence[Head], reach: int) -> list[Ceilings]:
        return ceilings(corpus.store, heads, reach, request.exact, request.filter)

    # Deep lists come one at a time, since each can be as long as the corpus.
    for batch in [places] if depth <= AT_ONCE else [[place] for place in places]:
        first = min(ALL, depth + _FIRST_REACH * min(depth, AT_ONCE) + _LEAST_READ)
        heads = [learned.ceiling(place) for place in batch]
        for place, head, found in zip(batch, heads, search(heads, first), strict=True):
            reach = first
            while (best := _read(*found, scores, place, depth)) is None:
                (found,) = search([head], reach := reach * _FURTHER)
            yield Candidates.first(best, corpus)[:depth]


def tops(corpus: CorpusReader, panel: Panel, corpus_size: int, exact: bool) -> list[list[int]]:
    """For each head, the points that feedback takes for relevant. No filter has a say in them."""
    if not (depth := feedback_depth(corpus_size)):
        return [[] for _ in panel.heads]
    return _best_points(corpus, panel, depth, exact)


def shortlisted(corpus: CorpusReader, panel: Panel, exact: bool) -> list[int]:
    """The points that are near the top for any head."""
    return sorted({point for top in _best_points(corpus, panel, SHORTLIST_DEPTH, exact) for point in top})


def fed_back(corpus: CorpusReader, panel: Panel, corpus_size: int, exact: bool) -> list[Head]:
    """Each head, moved toward its own top sentences."""
    return [
        with_feedback(head, np.array([each.vector for each in corpus.points(top, vectors=True)], np.float32))
        for head, top in zip(panel.heads, tops(corpus, panel, corpus_size, exact), strict=True)
    ]


def _best_points(corpus: CorpusReader, panel: Panel, depth: int, exact: bool) -> list[list[int]]:
    lists = highest(corpus, Learned.of(panel), range(len(panel.heads)), Request((), depth, exact))
    return [each.points.tolist() for each in lists]


def _read(found: Matches, bound: float, scores: _Scores, place: int, depth: int) -> Matches | None:
    """The best `depth` and those that tie with the last. None if one of them may lie beyond `found`."""
    parts, taken, cut_off = [Matches(found.points[:0], found.scores[:0])], 0, -np.inf
    while taken < len(found.points) and found.scores[taken] + _ROUNDING >= cut_off:
        size = min(AT_ONCE, max(_LEAST_READ, depth - taken, taken // 4))
        parts.append(scores.of(found.points[taken : taken + size], place))
        if (taken := taken + size) >= depth:
            points, values = map(np.concatenate, zip(*parts, strict=True))
            if len(values) >= depth:
                cut_off = np.partition(values, -depth)[-depth]
            parts = [Matches(points, values).down_to(cut_off)]
    if bound > -np.inf and bound + _ROUNDING >= cut_off:
        return None
    return Matches(*map(np.concatenate, zip(*parts, strict=True)))
