"""What makes a score meaningless (an error) or easy to misread (a warning)."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from symptomrank.errors import InputError
from symptomrank.evaluation.leakage import Pairs
from symptomrank.limits import RANKING_DEPTH

if TYPE_CHECKING:
    from symptomrank.formats.runs import Run

Labels = dict[int, dict[str, int]]
"""By symptom, then by sentence id: 1 if relevant, else 0."""

_LISTED = 25


def check_judgments(labels: Labels) -> Iterator[str]:
    if not labels:
        raise InputError("There are no judgments to score against.")
    if barren := [symptom for symptom, judged in labels.items() if not any(judged.values())]:
        yield f"No sentence is judged relevant for {_symptoms(barren)}, so every run scores 0 there."


def check_run(run: "Run", labels: Labels, trained_on: Pairs) -> Iterator[str]:
    ranked = {symptom for symptom, hits in run.scores.items() if hits}
    shared = ranked & labels.keys()
    if not shared:
        raise InputError(
            f"The run {run.name} and the judgments share no symptom: it ranks {_symptoms(ranked)}, and they "
            f"cover {_symptoms(labels)}. Check that both are of the same task."
        )
    if leaked := sum(id in labels.get(symptom, ()) for symptom, id in trained_on):
        yield (
            f"Leakage: {run.name} was trained on {leaked:,} of these {sum(map(len, labels.values())):,} "
            "judgments, so its scores are too high. Score it against judgments that it has not seen."
        )
    if omitted := labels.keys() - ranked:
        yield f"{run.name} omits the judged {_symptoms(omitted)}, and scores 0 there."
    if unjudged := ranked - labels.keys():
        yield f"{run.name} is not scored on {_symptoms(unjudged)}, for which there are no judgments."
    if long := [symptom for symptom in shared if len(run.scores[symptom]) > RANKING_DEPTH]:
        yield f"{run.name} has over {RANKING_DEPTH} sentences for {_symptoms(long)}. AP counts them all."
    if all(labels[symptom].keys().isdisjoint(run.scores[symptom]) for symptom in shared):
        yield f"None of the sentences of {run.name} is judged. Check that both are of the same corpus."


def _symptoms(ids: Iterable[int]) -> str:
    ordered = sorted(ids)
    listed = ", ".join(map(str, ordered[:_LISTED])) + ", ..." * (len(ordered) > _LISTED)
    return f"symptom{'s' * (len(ordered) > 1)} {listed}" if ordered else "nothing"
