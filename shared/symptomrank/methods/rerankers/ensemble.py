"""`ensemble`: the learned score, on the folder's encoder and on a larger one, or on a fine-tuned one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symptomrank.corpus.payloads import sentence_of
from symptomrank.encoders import is_same_model, model_revision
from symptomrank.learning import heads, recipe
from symptomrank.learning.recipe import Weights
from symptomrank.learning.scoring import Learned, Panel, Traits, mixed, with_rivals
from symptomrank.learning.tuned_model import TunedModel
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.highest import tops
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Head, Pairs, Scores, Sentence, Symptom, Training, Vectors

_READ, _READ_AFTER_TUNED = 1000, 500
"""How many candidates the larger encoder reads. They are the best without it, and the rest follow them."""


class Ensemble(Reranker):
    def __init__(self, context: Context, weights: Weights, tuned: bool, exact: bool) -> None:
        self._context, self._weights, self._exact = context, weights, exact
        self._uses_tuned = tuned and not context.snapshot.untuned()

    def provenance(self, snapshot: Snapshot) -> dict[str, Any]:
        model = self._context.larger.model
        tuned = snapshot.tuned().origin.facts() if self._uses_tuned else None
        return {"model": model, "revision": model_revision(model), "tuned": tuned}

    def trained_on(self, snapshot: Snapshot) -> Pairs:
        return snapshot.tuned().pairs if self._uses_tuned else frozenset()

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        context, weights, place = self._context, self._weights, snapshot.questionnaire.symptoms.index(symptom)
        learned = context.fits.learned(snapshot, weights, self._exact)
        vectors, traits = context.fits.vectors(sentences), Traits.of([each.text for each in sentences])
        written = learned.written.scores(vectors, traits.first_person)
        if tuned := self._tuned(symptom):
            logits = context.larger.tuned_logits(tuned, sentences, context.progress)
            judged = with_rivals(logits, weights.rivals * recipe.RIVALS_TUNED)
        else:
            judged = learned.judged.scores(vectors, traits.first_person)
        has_judgments = learned.has_judgments | bool(tuned)
        first = mixed(written, judged, traits.length, has_judgments, weights)[:, place].astype(np.float64)

        best = np.argsort(-first, kind="stable")[: _READ_AFTER_TUNED if tuned else _READ]
        vectors, first_person = self._embed([sentences[row] for row in best]), traits.first_person[best]
        written = (written[best] + self._panel(learned, Training()).scores(vectors, first_person)) / 2
        judged = judged[best]
        # Linear heads add nothing to the same encoder once it is tuned.
        if learned.has_judgments[place] and not (
            tuned and is_same_model(tuned.origin.base_model, context.larger.model)
        ):
            judged = (judged + self._panel(learned, snapshot.training).scores(vectors, first_person)) / 2
        second = mixed(written, judged, traits.length[best], has_judgments, weights)[:, place]
        scores: Scores = first - first[best[-1]] + second.min() - 1
        scores[best] = second
        return scores

    def _tuned(self, symptom: Symptom) -> TunedModel | None:
        """Only for a symptom whose judgments it has seen."""
        model = self._context.snapshot.tuned() if self._uses_tuned else None
        return model if model and any(id == symptom.id for id, _ in model.pairs) else None

    def _panel(self, learned: Learned, training: Training) -> Panel:
        """The heads on the larger encoder. The folder's encoder picks their negatives and their feedback."""
        context, weights = self._context, self._weights
        snapshot = context.snapshot
        symptoms, background = snapshot.questionnaire.symptoms, snapshot.background()

        def fit() -> list[Head]:
            unjudged = context.fits.heads(symptoms, replace(snapshot, training=Training()))
            negatives = heads.hardest(unjudged, background.sentences, background.vectors)
            english = context.fits.is_english
            design = heads.design(symptoms, training.judgments, negatives, None, self._embed, english)
            fitted = heads.weighted([heads.fit_head(design, symptom) for symptom in symptoms], weights)
            lists = tops(
                context.fits.for_feedback(snapshot, weights, self._exact),
                learned.written,
                snapshot.corpus.sentences,
                self._exact,
            )
            found = [[sentence_of(point.payload) for point in context.corpus.points(top)] for top in lists]
            if not weights.feedback or not any(found):
                return fitted
            vectors = self._embed([sentence for top in found for sentence in top])
            parts = np.split(vectors, np.cumsum([len(top) for top in found]))
            return list(map(heads.with_feedback, fitted, parts))

        model = context.larger.model
        kind = f"larger {model} {model_revision(model)}"
        fitted = context.fits.moved(kind, replace(snapshot, training=training), weights, self._exact, fit)
        return Panel(fitted, (learned.judged if training.judgments else learned.written).rivals)

    def _embed(self, sentences: Sequence[Sentence]) -> Vectors:
        return self._context.larger.vectors(sentences, self._context.progress)
