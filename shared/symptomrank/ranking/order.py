"""From scores to a list that every evaluator reads in the same order."""

from collections.abc import Sequence

import numpy as np

from symptomrank.records import Hit, Scores, Vectors


def strictly_decreasing(scores: Sequence[float] | Scores) -> Vectors:
    """Nudges ties apart by a few float32 steps, since trec_eval sorts by score and ignores the rank."""
    values = np.asarray(scores, np.float64)
    steps = np.arange(len(values)) * np.abs(values).max(initial=1) * 2.0**-21
    return np.asarray(np.minimum.accumulate(values + steps) - steps, np.float32)


def numbered(hits: Sequence[Hit]) -> tuple[Hit, ...]:
    scores = strictly_decreasing([hit.score for hit in hits]).tolist()
    return tuple(
        Hit(rank, score, hit.sentence, hit.first_stage_rank)
        for rank, (hit, score) in enumerate(zip(hits, scores, strict=True), 1)
    )


def reordered(head: Sequence[Hit], tail: Sequence[Hit], scores: Scores) -> list[Hit]:
    """The head as it stands, then the tail by its new scores, shifted to lie below the head's."""
    values = np.asarray(scores, np.float64)
    if head:
        values = values - values.max() + head[-1].score
    rescored = [hit._replace(score=score) for hit, score in zip(tail, values.tolist(), strict=True)]
    return [*head, *sorted(rescored, key=lambda hit: (-hit.score, hit.sentence.id))]
