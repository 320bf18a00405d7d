"""A linear head for each symptom: logistic regression on the sentence vectors. Pure functions on arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symptomrank.learning.recipe import FEEDBACK, PRIOR, Weights
from symptomrank.learning.scoring import first_persons, logits, matrix
from symptomrank.records import Head, Judgment, Sentence, Symptom, Vectors

_C = 3.0
_UNJUDGED_TOTAL = 6000
_LEAST_RELEVANT_TOTAL = 20
_LEAST_JUDGED_TOTAL, _MOST_EMPHASIS = 50, 5
_DISPUTED = 2 / 3
_CENTROID = 3.0
_HARDEST = 1500
_HALF_FADED_AT = 60

_fitting = Lock()


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """One row for each distinct text, shared by all the symptoms' heads."""

    sentences: list[Sentence]
    vectors: Vectors
    first_person: NDArray[np.bool_]
    labelled: int
    """The rows from here on are the corpus's."""
    judged: dict[int, dict[int, bool]]
    """By symptom, then by row: whether it is relevant."""
    written: dict[int, dict[int, bool]]
    """The same for the questionnaire's examples and near misses."""
    disputed: dict[int, list[int]]
    """By symptom, the rows that are relevant by a majority alone."""
    english: bool
    """The first-person rule knows no other language."""


def design(
    symptoms: Sequence[Symptom],
    judgments: Sequence[Judgment],
    background_sentences: Sequence[Sentence],
    background_vectors: Vectors | None,
    embed: Callable[[Sequence[Sentence]], Vectors],
    english: bool = True,
) -> Design:
    rows: dict[str, int] = {}
    sentences: list[Sentence] = []

    def row(sentence: Sentence) -> int:
        if sentence.text not in rows:
            rows[sentence.text] = len(sentences)
            sentences.append(sentence)
        return rows[sentence.text]

    judged: dict[int, dict[int, bool]] = {symptom.id: {} for symptom in symptoms}
    disputed: dict[int, list[int]] = {}
    for symptom, sentence, relevant, is_disputed in judgments:
        judged.setdefault(symptom, {})[row(sentence)] = relevant
        if is_disputed:
            disputed.setdefault(symptom, []).append(row(sentence))
    written = {
        each.id: {row(Sentence("", text)): text in each.examples for text in each.examples + each.near_misses}
        for each in symptoms
    }
    labelled = len(sentences)
    unseen = [n for n, each in enumerate(background_sentences) if len(sentences) == row(each)]
    if background_vectors is None or not unseen:
        vectors = embed(sentences)
    else:
        vectors = np.vstack([embed(sentences[:labelled]), background_vectors[unseen]])
    first_person = first_persons(rows)
    return Design(sentences, vectors, first_person, labelled, judged, written, disputed, english)


def targets(design: Design, symptom: Symptom) -> tuple[NDArray[np.bool_], Vectors]:
    """Each row's label and weight. A row that nobody labelled for this symptom is a weaker negative."""
    labels = np.zeros(len(design.vectors), bool)
    weights = np.full(len(labels), min(1, _UNJUDGED_TOTAL / len(labels)), np.float32)
    written, judged = design.written[symptom.id], design.judged[symptom.id]
    # The first verdicts weigh more, or "not relevant" would say no more of a row than the corpus sample did.
    emphasis = min(_MOST_EMPHASIS, max(1, _LEAST_JUDGED_TOTAL / max(1, len(judged))))
    for known, weight in (written, _fade(design, symptom)), (judged, emphasis):
        labels[list(known)], weights[list(known)] = list(known.values()), weight
    weights[design.disputed.get(symptom.id, [])] *= _DISPUTED
    if not labels.any():  # Every example was judged not relevant, and there is nothing else to go by.
        labels[list(written)] = list(written.values())
    # With one or two examples, the logits would be so flat that the prior decided everything.
    weights[labels] *= max(1, _LEAST_RELEVANT_TOTAL / weights[labels].sum())

    # In a corpus that is all on topic, many rows are relevant. Together they may not outweigh the examples.
    closeness = design.vectors @ _centroid(design, labels, weights)
    alike = closeness >= np.quantile(closeness[labels], 0.25)
    alike[: design.labelled] = False
    if alike.any():
        weights[alike] *= min(1, 0.5 * weights[labels].sum() / weights[alike].sum())
    return labels, weights


def fit_head(design: Design, symptom: Symptom) -> Head:
    # On matrices this small, more threads only wait for each other, and their number would change the sums.
    with _fitting, solver_threads().limit(limits=1):
        return _fit_head(design, symptom)


@cache
def solver_threads() -> Any:
    """Loads the solver, which takes a second."""
    import sklearn.linear_model  # noqa: F401 (a controller finds only the pools that are loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _fit_head(design: Design, symptom: Symptom) -> Head:
    from sklearn.linear_model import LogisticRegression

    labels, weights = targets(design, symptom)
    vector, bias = np.zeros_like(design.vectors[0]), 0.0
    if not labels.all():
        model = LogisticRegression(C=_C, max_iter=300).fit(design.vectors, labels, sample_weight=weights)
        vector, bias = model.coef_[0], float(model.intercept_[0])
    head = Head(vector, bias, PRIOR * design.english, FEEDBACK * _fade(design, symptom))
    return _moved(head, _centroid(design, labels, weights), _CENTROID)


def weighted(heads: Sequence[Head], weights: Weights) -> list[Head]:
    return [
        head._replace(prior=weights.prior * head.prior, feedback=weights.feedback * head.feedback)
        for head in heads
    ]


def hardest(heads: Sequence[Head], sentences: Sequence[Sentence], vectors: Vectors) -> list[Sentence]:
    """The corpus's rows that look most like some symptom. To a slow encoder, the others aren't worth the time."""
    if not sentences:
        return []
    first_person = first_persons(each.text for each in sentences)
    best = logits(heads, vectors @ matrix(heads), first_person).max(axis=1)
    return [sentences[row] for row in np.argsort(-best, kind="stable")[:_HARDEST]]


def feedback_depth(corpus_size: int) -> int:
    """How many top sentences can be taken for relevant: none, in a small corpus."""
    depth = min(100, corpus_size // 750)
    return depth if depth >= 5 else 0


def with_feedback(head: Head, vectors: Vectors) -> Head:
    """The head, moved toward its own top sentences. They come best first.

    Each counts by its place and by the head's own belief in it, since a rare symptom's list soon runs out.
    """
    if not len(vectors):
        return head
    belief = 1 / (1 + np.exp(-(vectors @ head.vector.astype(np.float64) + head.bias + head.prior)))
    mean = np.average(vectors, axis=0, weights=belief * np.arange(len(vectors), 0, -1))
    return _moved(head, mean, head.feedback)._replace(feedback=0.0)


def _moved(head: Head, mean: Vectors, distance: float) -> Head:
    """The bias makes up for the move, so that the sentences behind `mean` keep their mean logit."""
    vector = (head.vector + distance * mean).astype(np.float32)
    return head._replace(vector=vector, bias=head.bias - distance * float(mean @ mean))


def _centroid(design: Design, labels: NDArray[np.bool_], weights: Vectors) -> Vectors:
    mean: Vectors = np.average(design.vectors[labels], axis=0, weights=weights[labels])
    return mean


def _fade(design: Design, symptom: Symptom) -> float:
    """1 with no relevant judgment, and falling toward 0 as they come."""
    return _HALF_FADED_AT / (_HALF_FADED_AT + sum(design.judged[symptom.id].values()))
