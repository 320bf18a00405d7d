"""What stages pass on: points and scores. Text is fetched when a stage or a reader needs it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from symptomrank.corpus.nearest import Matches
from symptomrank.corpus.payloads import sentence_of
from symptomrank.corpus.reader import CorpusReader
from symptomrank.pipeline.order import strictly_decreasing
from symptomrank.records import Hit, Scores, Sentence

AT_ONCE = 16_000
"""The most sentences whose text is held at a time, unless a stage asks for more."""

Rows = slice | NDArray[np.intp] | NDArray[np.bool_]
_PACKED = np.dtype([("point", "<i8"), ("score", "<f8"), ("first_rank", "<i4")])


@dataclass(frozen=True, slots=True, eq=False)
class Candidates:
    """Best first, and equal scores by sentence id."""

    points: NDArray[np.int64]
    scores: NDArray[np.float64]
    first_ranks: NDArray[np.int64]
    fetched: Mapping[int, Sentence] = field(default_factory=dict)
    notes: Mapping[str, Any] = field(default_factory=dict)
    """What a stage adds to the provenance of this one ranking."""

    @classmethod
    def first(cls, matches: Matches, corpus: CorpusReader) -> Self:
        """A first stage's list."""
        return cls(*matches, np.zeros_like(matches.points)).sorted(corpus).renumbered()

    @classmethod
    def unpack(cls, packed: bytes, notes: Mapping[str, Any]) -> Self:
        rows = np.frombuffer(packed, _PACKED)
        return cls(rows["point"], rows["score"], rows["first_rank"], notes=notes)

    def pack(self) -> bytes:
        rows = np.empty(len(self), _PACKED)
        rows["point"], rows["score"], rows["first_rank"] = self.points, self.scores, self.first_ranks
        return rows.tobytes()

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Rows) -> Self:
        return replace(
            self, points=self.points[rows], scores=self.scores[rows], first_ranks=self.first_ranks[rows]
        )

    def renumbered(self) -> Self:
        return replace(self, first_ranks=np.arange(1, len(self) + 1))

    def rescored(self, scores: Scores) -> Self:
        return replace(self, scores=np.asarray(scores, np.float64))

    def with_text(self, corpus: CorpusReader) -> Self:
        """Less those that have left the index."""
        missing = [point for point in self.points.tolist() if point not in self.fetched]
        fetched = {**self.fetched, **{each.id: sentence_of(each.payload) for each in corpus.points(missing)}}
        there = np.array([point in fetched for point in self.points.tolist()], bool)
        return replace(self, fetched=fetched)[there]

    def sentences(self) -> list[Sentence]:
        """After `with_text`."""
        return [self.fetched[point] for point in self.points.tolist()]

    def sorted(self, corpus: CorpusReader) -> Self:
        order = np.argsort(-self.scores, kind="stable")
        scores = self.scores[order]
        equal = scores[1:] == scores[:-1]
        tied = np.flatnonzero(np.r_[equal, False] | np.r_[False, equal]) if equal.any() else order[:0]
        descending = -scores[tied]
        # In parts that end between two scores, so that a list of millions never has all its ids in memory.
        for places in np.split(tied, np.searchsorted(descending, descending[AT_ONCE::AT_ONCE])):
            rows = order[places]
            part = self[rows]
            known = part.with_text(corpus).fetched
            ids = [known[point].id if point in known else "" for point in part.points.tolist()]
            order[places] = rows[np.lexsort((np.array(ids, object), -part.scores))]
        return self[order]

    def then(self, rest: "Candidates") -> "Candidates":
        """These as they stand, then the rest, with their scores shifted to lie below."""
        if not len(self) or not len(rest):
            return self if len(self) else rest
        return self._joined(rest.rescored(rest.scores - rest.scores.max() + self.scores[-1]))

    def plus(self, other: "Candidates") -> "Candidates":
        """Unsorted. A sentence that one list lacks gets that list's lowest score."""
        both = self._joined(other)
        points, first = np.unique(both.points, return_index=True)
        total = np.zeros(len(points))
        for each in filter(len, (self, other)):
            scores = np.full(len(points), each.scores.min())
            scores[np.searchsorted(points, each.points)] = each.scores
            total += scores
        return both[first].rescored(total)

    def hits(self, corpus: CorpusReader) -> Sequence[Hit]:
        if len(self) > AT_ONCE:
            return _StreamedHits(self.rescored(strictly_decreasing(self.scores)), corpus)
        whole = self.with_text(corpus)
        return tuple(whole.rescored(strictly_decreasing(whole.scores)).numbered(1))

    def numbered(self, first: int) -> Iterator[Hit]:
        ranks = range(first, first + len(self))
        return map(Hit, ranks, self.scores.tolist(), self.sentences(), self.first_ranks.tolist())

    def _joined(self, other: "Candidates") -> "Candidates":
        return Candidates(
            np.r_[self.points, other.points],
            np.r_[self.scores, other.scores],
            np.r_[self.first_ranks, other.first_ranks],
            {**self.fetched, **other.fetched},
            {**self.notes, **other.notes},
        )


class _StreamedHits(Sequence[Hit]):
    """A long list, whose text is fetched as it is read. Its workspace must still be open."""

    def __init__(self, candidates: Candidates, corpus: CorpusReader, first: int = 1) -> None:
        # Text that was fetched earlier may be of a writer who is forgotten by the time that it is read.
        self._candidates, self._corpus, self._first = replace(candidates, fetched={}), corpus, first

    def __len__(self) -> int:
        return len(self._candidates)

    def __iter__(self) -> Iterator[Hit]:
        for start in range(0, len(self), AT_ONCE):
            part = self._candidates[start : start + AT_ONCE].with_text(self._corpus)
            yield from part.numbered(self._first + start)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        rows = range(len(self))[index]
        if isinstance(rows, int):
            return self[rows : rows + 1][0]
        if rows.step != 1:
            return tuple(self)[index]
        part = _StreamedHits(self._candidates[rows.start : rows.stop], self._corpus, self._first + rows.start)
        return part if len(part) > AT_ONCE else tuple(part)
