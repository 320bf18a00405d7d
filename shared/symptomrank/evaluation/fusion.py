"""One run from several."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from symptomrank.errors import InputError
from symptomrank.formats.runs import Run
from symptomrank.limits import RANKING_DEPTH

How = Literal["rrf", "sum"]

_RRF_K = 60


def _reciprocal_ranks(scores: Sequence[float]) -> list[float]:
    return [1 / (_RRF_K + rank) for rank in range(1, len(scores) + 1)]


def _min_max(scores: Sequence[float]) -> list[float]:
    low, high = min(scores, default=0), max(scores, default=0)
    return [(score - low) / (high - low) if high > low else 1.0 for score in scores]


_SHARES: dict[str, Callable[[Sequence[float]], list[float]]] = {"rrf": _reciprocal_ranks, "sum": _min_max}
"""What each sentence of a list gets from it, given the list's scores, best first."""


def fuse(
    runs: Iterable[Run],
    how: How = "rrf",
    weights: Sequence[float] | None = None,
    name: str = "fused",
    limit: int | None = None,
) -> Run:
    """Adds up reciprocal ranks (`rrf`), or scores scaled from 0 to 1 (`sum`).

    A symptom keeps `limit` sentences: by default 1000, or as many as its longest list if that is more.
    """
    runs = list(runs)
    weights = [1.0] * len(runs) if weights is None else [float(weight) for weight in weights]
    _check(runs, how, weights, limit)
    counted = [(run, weight) for run, weight in zip(runs, weights, strict=True) if weight]
    scores = {}
    for symptom in sorted({symptom for run, _ in counted for symptom in run.scores}):
        totals: dict[str, float] = defaultdict(float)
        depth = RANKING_DEPTH
        for run, weight in counted:
            ranked = run.ranked(symptom)
            depth = max(depth, len(ranked))
            for (id, _), share in zip(ranked, _SHARES[how]([score for _, score in ranked]), strict=True):
                totals[id] += weight * share
        scores[symptom] = _untied(Run(name, {symptom: totals}).ranked(symptom)[: limit or depth])
    provenance = {
        "method": "fuse",
        "how": how,
        "questionnaire": next((run.provenance["questionnaire"] for run in runs if run.questionnaire), None),
        "parts": [{"name": run.name, "weight": w, "provenance": dict(run.provenance)} for run, w in counted],
    }
    trained_on = frozenset().union(*(run.trained_on for run, _ in counted))
    return Run(name, scores, provenance, trained_on, all(run.complete for run, _ in counted))


def _check(runs: Sequence[Run], how: str, weights: Sequence[float], limit: int | None) -> None:
    if not runs:
        raise InputError("There are no runs to fuse.")
    if how not in _SHARES:
        raise InputError(f"Can't fuse by {how}. Use one of: {', '.join(_SHARES)}.")
    if len(weights) != len(runs):
        raise InputError(
            f"Give one weight for each of the {len(runs)} runs, or none. There are {len(weights)}."
        )
    if not (all(0 <= weight <= 1e9 for weight in weights) and any(weights)):
        raise InputError("A weight is a number from 0 to a billion, and at least one must be above 0.")
    if limit is not None and limit < 1:
        raise InputError("The limit is 1 or more.")
    if len(named := {name for run in runs if (name := run.questionnaire)}) > 1:
        raise InputError(f"Can't fuse runs of different questionnaires: {', '.join(sorted(named))}.")


def _untied(ranked: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Scores that strictly decrease as float32, so that every evaluator sees the same order."""
    import numpy as np

    scores, last, lowest = {}, np.float32(np.inf), np.float32(-np.inf)
    for id, score in ranked:
        last = min(np.float32(score), np.nextafter(last, lowest))
        scores[id] = float(last)
    return scores
