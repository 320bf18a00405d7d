"""Train what `tuned` and `ensemble` rank with: a fine-tuned encoder, and linear heads on a larger one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder
from symptomrank.errors import NotReadyError
from symptomrank.folder import Folder
from symptomrank.learning import descent, heads, tuned_model
from symptomrank.learning.tuned_model import Origin, TunedModel
from symptomrank.records import Judgment, Progress, Sentence, Vectors

_TOKENS = 64
EMBEDDED_AT_ONCE = 1024


def fine_tune(folder: Folder, background: Sequence[Sentence], progress: Progress) -> None:
    training = folder.training()
    if not any(judgment.relevant for judgment in training.judgments):
        raise NotReadyError("Fine-tuning needs sentences judged relevant. Learn from some first.")
    model = train(folder, training.judgments, background, progress)
    tuned_model.save(folder, replace(model, origin=replace(model.origin, judgments=training.digest)))


def train(
    folder: Folder, judgments: Sequence[Judgment], background: Sequence[Sentence], progress: Progress
) -> TunedModel:
    settings, symptoms = folder.settings, folder.questionnaire.symptoms
    # Both load before any work, so that a wrong name costs seconds.
    base, second = short_encoder(settings.tune_model, "fp32"), short_encoder(settings.ensemble_model)

    def design(name: str, encode: Callable[[Sequence[Sentence]], Vectors]) -> heads.Design:
        def embed(sentences: Sequence[Sentence]) -> Vectors:
            parts = []
            for start in range(0, len(sentences), EMBEDDED_AT_ONCE):
                progress(f"Embedding with {name}", start, len(sentences))
                parts.append(encode(sentences[start : start + EMBEDDED_AT_ONCE]))
            progress(f"Embedding with {name}", len(sentences), len(sentences))
            return np.vstack(parts)

        return heads.design(symptoms, judgments, background, None, embed)

    def cached(name: str, encoder: SentenceTransformerEncoder) -> heads.Design:
        return design(
            name,
            lambda sentences: folder.embeddings(
                cache_name(name), sentences, encoder.encode, EMBEDDED_AT_ONCE
            ),
        )

    rows = cached(settings.ensemble_model, second)
    second_heads = [heads.fit_head(rows, symptom) for symptom in symptoms]
    at_hand = settings.tune_model == folder.spec.model
    rows = design(settings.tune_model, folder.embed) if at_hand else cached(settings.tune_model, base)
    weights, tuned_heads = descent.descend(base.model, rows, symptoms, settings.seed, progress)

    seen = [*(judgment.sentence for judgment in judgments), *background]
    id = blake2b(b"".join(head.vector.tobytes() for head in [*tuned_heads, *second_heads]), digest_size=8)
    return TunedModel(
        Origin(
            id.hexdigest(),
            settings.tune_model,
            settings.ensemble_model,
            f"{heads.RECIPE} {descent.RECIPE}",
            settings.seed,
            folder.questionnaire.digest,
            judgments="",
        ),
        weights,
        tuned_heads,
        second_heads,
        sorted({sentence.writer for sentence in seen}),
        [(judgment.symptom, judgment.sentence.id) for judgment in judgments],
    )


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
