"""Train what `tuned` and `ensemble` rank with: a fine-tuned encoder, and linear heads on a larger one."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, torch_missing
from symptomrank.errors import NotReadyError
from symptomrank.learning import descent, heads
from symptomrank.learning.tuned_model import Origin, TunedModel
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.questionnaires import Questionnaire
from symptomrank.records import Progress, Sentence, Symptom, Training, Vectors
from symptomrank.text import digest_of

_TOKENS = 64
_NEGATIVES = 1500
EMBEDDED_AT_ONCE = 1024


class FineTuner:
    def __init__(
        self, base_model: str, second_model: str, seed: int, embedding: Embedding, cache: ModelCache
    ) -> None:
        if missing := torch_missing():
            raise NotReadyError(f"Fine-tuning can't run yet. {missing}")
        self._base_model, self._second_model, self._seed = base_model, second_model, seed
        self._embedding, self._cache = embedding, cache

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
        # Both load before any work, so that a wrong name costs seconds.
        base, second = short_encoder(self._base_model, "fp32"), short_encoder(self._second_model)
        negatives = _hardest(
            heads.design(symptoms, judgments, background, None, self._embedding.embed), symptoms
        )

        def design(name: str, encoder: SentenceTransformerEncoder) -> heads.Design:
            return heads.design(
                symptoms, judgments, negatives, None, partial(self._embed, name, encoder, progress)
            )

        rows = design(self._base_model, base)
        weights, tuned_heads = descent.descend(base.model, rows, symptoms, self._seed, progress)
        rows = design(self._second_model, second)
        second_heads = [heads.fit_head(rows, symptom) for symptom in symptoms]

        origin = Origin(
            digest_of([head.vector.tobytes().hex() for head in [*tuned_heads, *second_heads]]),
            self._base_model,
            self._second_model,
            f"{heads.RECIPE} {descent.RECIPE}",
            self._seed,
            questionnaire.digest,
            training.digest,
        )
        writers = {sentence.writer for sentence in [*(each.sentence for each in judgments), *background]}
        return TunedModel(origin, lambda: weights, tuned_heads, second_heads, sorted(writers), training.pairs)

    def _embed(
        self,
        name: str,
        encoder: SentenceTransformerEncoder,
        progress: Progress,
        sentences: Sequence[Sentence],
    ) -> Vectors:
        if name == self._embedding.spec.model:
            return self._embedding.embed(sentences)
        parts, step = [], f"Embedding with {name}"
        for start in range(0, len(sentences), EMBEDDED_AT_ONCE):
            progress(step, start, len(sentences))
            part = sentences[start : start + EMBEDDED_AT_ONCE]
            parts.append(self._cache.rows(cache_name(name), part, encoder.encode, EMBEDDED_AT_ONCE))
        progress(step, len(sentences), len(sentences))
        return np.vstack(parts)


def short_encoder(name: str, precision: str | None = None) -> SentenceTransformerEncoder:
    """It reads a sentence's start alone, which bounds the time that a candidate can take."""
    encoder = SentenceTransformerEncoder(name, precision or descent.fast_precision())
    encoder.model.max_seq_length = min(_TOKENS, encoder.model.max_seq_length)
    return encoder


def tuned_encoder(name: str, weights: Mapping[str, Vectors]) -> SentenceTransformerEncoder:
    import torch

    encoder = short_encoder(name)
    for key, value in weights.items():
        encoder.model.get_parameter(key).data.copy_(torch.from_numpy(value))
    return encoder


def cache_name(model: str) -> str:
    return f"{model}, first {_TOKENS} tokens"


def _hardest(design: heads.Design, symptoms: Sequence[Symptom]) -> list[Sentence]:
    """The corpus's rows that look most like some symptom. The others cost as much time, and teach little."""
    sentences, vectors = design.sentences[design.labelled :], design.vectors[design.labelled :]
    fitted = [heads.fit_head(design, symptom) for symptom in symptoms]
    best = heads.logits(fitted, vectors, [sentence.text for sentence in sentences]).max(axis=1)
    return [sentences[row] for row in np.argsort(-best, kind="stable")[:_NEGATIVES]]
