"""What makes a score meaningless (an error) or easy to misread (a warning)."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import isnan

from symptomrank.errors import InputError
from symptomrank.evaluation.labels import Labels
from symptomrank.formats.runs import Run

_LISTED = 25
_SUBMISSION_DEPTH = 1000
_TASKS = {"bdi-ii": set(range(1, 22)), "adhd": set(range(1, 19))}
"""The symptoms of eRisk's two tasks. Judgments don't name their questionnaire, so it is told by these."""


def check_names(runs: Sequence[Run]) -> None:
    for name, uses in Counter(run.name for run in runs).items():
        if uses > 1:
            raise InputError(f"Two runs are named {name}. Give each its own name.")


def check_judgments(labels: Labels) -> Iterator[str]:
    if not labels:
        raise InputError("There are no judgments to score against.")
    if barren := [symptom for symptom, judged in labels.items() if not any(judged.values())]:
        yield f"No sentence is judged relevant for {listed(barren)}, so every run scores 0 there."


def check_questionnaires(runs: Sequence[Run], labels: Labels) -> Iterator[str]:
    """Every questionnaire numbers its symptoms from 1, so the wrong judgments still give figures."""
    judged = _task(labels.keys())
    for run in runs:
        own = run.questionnaire or _task(run.scores.keys())
        if own in _TASKS:
            differ = judged not in (None, own) or not labels.keys() <= _TASKS[own]
        else:  # a user's own questionnaire may be a reworded copy
            differ = bool(own and judged) and run.scores.keys() != labels.keys()
        if differ:
            theirs = f"exactly the symptoms of {judged}" if judged else f"symptoms that {own} does not have"
            yield (
                f"{run.name} and the judgments seem to be of different questionnaires: it ranks for {own}, and "
                f"they cover {theirs}. If so, its figures mean nothing."
            )
    if len(named := {name for run in runs if (name := run.questionnaire)}) > 1:
        yield f"The runs are of different questionnaires: {', '.join(sorted(named))}. The judgments are of one."


def check_origin(run: Run, labels: Labels) -> Iterator[str]:
    if not run.complete:
        yield f"{run.name} is incomplete: it was ranked from an unfinished index, so it misses sentences."
    if leaked := sum(id in labels.get(symptom, ()) for symptom, id in run.trained_on):
        yield (
            f"Leakage: {run.name} was trained on {leaked:,} of these {sum(map(len, labels.values())):,} "
            "judgments, so its scores are too high. Score it against judgments that it has not seen."
        )


def check_run(run: Run, labels: Labels) -> Iterator[str]:
    ranked = {symptom for symptom, hits in run.scores.items() if hits}
    shared = ranked & labels.keys()
    if not shared:
        raise InputError(
            f"The run {run.name} and the judgments share no symptom: it ranks {listed(ranked)}, and they "
            f"cover {listed(labels)}. Check that both are of the same task."
        )
    if broken := [symptom for symptom in shared if any(map(isnan, run.scores[symptom].values()))]:
        raise InputError(f"{run.name} has scores that are not numbers, for {listed(broken)}.")
    if omitted := labels.keys() - ranked:
        yield f"{run.name} omits the judged {listed(omitted)}, and scores 0 there."
    if unjudged := ranked - labels.keys():
        yield f"{run.name} is not scored on {listed(unjudged)}, for which there are no judgments."
    if long := [symptom for symptom in shared if len(run.scores[symptom]) > _SUBMISSION_DEPTH]:
        yield f"{run.name} has over {_SUBMISSION_DEPTH} sentences for {listed(long)}. AP counts them all."
    if close := [symptom for symptom in shared if _tie_as_float32(run.scores[symptom].values())]:
        yield (
            f"{run.name} has different scores that tie as float32, for {listed(close)}, so trec_eval 9 and 10 "
            "disagree on it. These figures are those of version 9. Spread the scores further apart."
        )
    if all(labels[symptom].keys().isdisjoint(run.scores[symptom]) for symptom in shared):
        yield f"None of the sentences of {run.name} is judged. Check that both are of the same corpus."


def listed(symptoms: Iterable[int]) -> str:
    ordered = sorted(symptoms)
    ids = ", ".join(map(str, ordered[:_LISTED])) + ", ..." * (len(ordered) > _LISTED)
    return f"symptom{'s' * (len(ordered) > 1)} {ids}" if ordered else "nothing"


def _task(symptoms: Iterable[int]) -> str | None:
    ids = set(symptoms)
    return next((name for name, items in _TASKS.items() if items == ids), None)


def _tie_as_float32(scores: Collection[float]) -> bool:
    return len(set(array("f", scores))) < len(set(scores))
