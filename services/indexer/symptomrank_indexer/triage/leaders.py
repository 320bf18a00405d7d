"""The best of what is embedded so far. They tell where each symptom's list will end, with no search of the store."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from symptomrank.learning.heads import feedback_depth, with_feedback
from symptomrank.learning.scoring import Learned, Panel, Traits
from symptomrank.limits import RANKING_DEPTH
from symptomrank.records import Scores, Vectors

_KEPT = 1.3
"""Of each list's depth, since the heads still move."""


class Leaders:
    def __init__(self) -> None:
        self._parts: list[tuple[Vectors, Traits]] = []

    def add(self, texts: Sequence[str], vectors: Vectors) -> None:
        self._parts.append((vectors, Traits.of(texts)))

    def standing(self, learned: Learned, corpus_size: int, depth: int) -> tuple[Learned, Scores]:
        """The score after feedback, and each symptom's at `depth`. Those far behind are let go."""
        vectors = np.vstack([vectors for vectors, _ in self._parts])
        traits = Traits(*map(np.concatenate, zip(*(traits for _, traits in self._parts), strict=True)))
        kept = np.zeros(len(vectors), bool)

        def moved(panel: Panel) -> Panel:
            tops = _best(panel.scores(vectors, traits.first_person), feedback_depth(corpus_size))
            kept[tops] = True
            return replace(panel, heads=list(map(with_feedback, panel.heads, vectors[tops])))

        panels = {panel: moved(panel) for panel in {learned.written, learned.judged}}
        learned = replace(learned, written=panels[learned.written], judged=panels[learned.judged])
        scores = learned.scores(vectors, traits)
        lists = _best(scores, max(depth, round(_KEPT * RANKING_DEPTH)))
        kept[lists] = True
        self._parts = [(vectors[kept], traits.where(kept))]
        return learned, scores[lists[:, :depth][:, -1], np.arange(len(lists))]


def _best(scores: Scores, depth: int) -> NDArray[np.intp]:
    """For each column, its best rows in order."""
    return np.argsort(-scores.T)[:, :depth]
