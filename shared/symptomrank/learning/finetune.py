"""Fine-tune an encoder on the judgments, together with its heads."""

import random
from collections.abc import Sequence

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, torch_missing
from symptomrank.errors import NotReadyError
from symptomrank.learning import descent, heads, recipe
from symptomrank.learning.larger import LargerEncoders
from symptomrank.learning.tuned_model import Origin, TunedModel
from symptomrank.questionnaires import Questionnaire
from symptomrank.records import Progress, Sentence, Training
from symptomrank.text import digest_of

_JUDGMENTS_TO_START = 10_000
"""Training corrects the heads that it starts from, so more would only cost the time to embed them."""


class FineTuner:
    def __init__(self, model: str | None, seed: int, embedding: Embedding, larger: LargerEncoders) -> None:
        if missing := torch_missing():
            raise NotReadyError(f"Fine-tuning can't run yet. {missing}")
        self._model, self._seed, self._embedding, self._larger = model, seed, embedding, larger

    def train(
        self,
        questionnaire: Questionnaire,
        training: Training,
        background: Sequence[Sentence],
        progress: Progress,
    ) -> TunedModel:
        symptoms, judgments = questionnaire.symptoms, training.judgments
        if not any(judgment.relevant for judgment in judgments):
            raise NotReadyError("Fine-tuning needs sentences judged relevant. Learn from some first.")
        name, embed, english = (
            self._model or self._larger.model,
            self._embedding.embed,
            self._embedding.spec.is_english,
        )
        base = SentenceTransformerEncoder(name, "fp32", descent.PIECES)  # First: a wrong name costs seconds.
        unjudged = heads.design(symptoms, (), background, None, embed, english)
        fitted = [heads.fit_head(unjudged, symptom) for symptom in symptoms]
        negatives = heads.hardest(fitted, background, embed(background))

        some = random.Random(self._seed).sample(judgments, min(len(judgments), _JUDGMENTS_TO_START))
        linear = heads.design(
            symptoms, some, negatives, None, lambda rows: self._larger.vectors(rows, progress, name), english
        )
        start = [heads.fit_head(linear, symptom) for symptom in symptoms]
        rows = heads.design(symptoms, judgments, negatives, None, embed, english)
        weights, tuned = descent.descend(base.model, rows, symptoms, start, self._seed, progress)

        origin = Origin(
            digest_of([np.array([head.vector for head in tuned]).tobytes().hex()]),
            name,
            f"{recipe.RECIPE} {descent.RECIPE}",
            self._seed,
            questionnaire.digest,
            training.digest,
        )
        writers = {sentence.writer for sentence in [*(each.sentence for each in judgments), *background]}
        return TunedModel(origin, lambda: weights, tuned, sorted(writers), training.pairs)
