"""Judgments, arranged for look-up."""

from collections.abc import Iterable

from symptomrank.records import Qrel

Labels = dict[int, dict[str, int]]
"""By symptom, then by sentence id: the grade, which is 0 if the sentence is not relevant."""


def labels_of(qrels: Iterable[Qrel]) -> Labels:
    labels: Labels = {}
    for symptom, id, grade in sorted(qrels):
        labels.setdefault(symptom, {})[id] = max(0, int(grade))
    return labels
