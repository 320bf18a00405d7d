"""Where a run goes wrong. With R relevant sentences, a perfect run has just those in its top R."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from symptomrank.evaluation.labels import labels_of
from symptomrank.formats.runs import Run
from symptomrank.records import Qrel, Sentence

Lookup = Callable[[list[str]], Iterable[Sentence]]
"""Gives the sentences that it has of these ids, as `Workspace.sentences` does."""


class Miss(NamedTuple):
    symptom: int
    kind: Literal["missed", "wrong", "unjudged"]
    """Relevant, and not in the top R. In the top R, and judged not relevant. In the top R, with no judgment."""
    rank: int | None
    """None if the run does not list it."""
    id: str
    text: str | None = None


def misses(qrels: Iterable[Qrel], run: Run, lookup: Lookup | None = None) -> list[Miss]:
    """By symptom and kind, the worst first."""
    found = [miss for symptom, judged in labels_of(qrels).items() for miss in _of(symptom, judged, run)]
    texts = {each.id: each.text for each in lookup(sorted({miss.id for miss in found}))} if lookup else {}
    return [miss._replace(text=texts.get(miss.id)) for miss in found]


def _of(symptom: int, judged: dict[str, int], run: Run) -> Sequence[Miss]:
    scores = run.scores.get(symptom, {})
    # In the order that was scored: trec_eval compares as float32.
    order = sorted(zip(array("f", scores.values()), scores, strict=True), reverse=True)
    ranks = {id: rank for rank, (_, id) in enumerate(order, 1)}
    relevant = [id for id, grade in judged.items() if grade]
    top = [id for _, id in order[: len(relevant)]]
    missed = sorted(set(relevant).difference(top), key=lambda id: (-ranks.get(id, len(ranks) + 1), id))
    return [
        *(Miss(symptom, "missed", ranks.get(id), id) for id in missed),
        *(Miss(symptom, "wrong", ranks[id], id) for id in top if judged.get(id) == 0),
        *(Miss(symptom, "unjudged", ranks[id], id) for id in top if id not in judged),
    ]
