"""Train what `tuned` and `ensemble` rank with: a fine-tuned encoder, and linear heads on a larger one."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder
from symptomrank.errors import NotReadyError
from symptomrank.folder import Folder
from symptomrank.learning import descent, heads, tuned_model
from symptomrank.learning.training import Training
from symptomrank.learning.tuned_model import Origin, TunedModel
from symptomrank.records import Progress, Sentence, Symptom, Vectors
from symptomrank.text import digest

_TOKENS = 64
_NEGATIVES = 1500
EMBEDDED_AT_ONCE = 1024


def fine_tune(folder: Folder, background: Sequence[Sentence], progress: Progress) -> None:
    training = folder.training()
    if not any(judgment.relevant for judgment in training.judgments):
        raise NotReadyError("Fine-tuning needs sentences judged relevant. Learn from some first.")
    tuned_model.save(folder, train(folder, folder.questionnaire.symptoms, training, background, progress))


def train(
    folder: Folder,
    symptoms: Sequence[Symptom],
    training: Training,
    background: Sequence[Sentence],
    progress: Progress,
) -> TunedModel:
    settings, judgments = folder.settings, training.judgments
    # Both load before any work, so that a wrong name costs seconds.
    base, second = short_encoder(settings.tune_model, "fp32"), short_encoder(settings.ensemble_model)
    negatives = _hardest(heads.design(symptoms, judgments, background, None, folder.embed), symptoms)

    def design(name: str, encoder: SentenceTransformerEncoder) -> heads.Design:
        embed = (
            folder.embed if name == folder.spec.model else partial(_embed, folder, name, encoder, progress)
        )
        return heads.design(symptoms, judgments, negatives, None, embed)

    rows = design(settings.tune_model, base)
    weights, tuned_heads = descent.descend(base.model, rows, symptoms, settings.seed, progress)
    rows = design(settings.ensemble_model, second)
    second_heads = [heads.fit_head(rows, symptom) for symptom in symptoms]

    origin = Origin(
        f"{digest(repr([head.vector.tobytes() for head in [*tuned_heads, *second_heads]])):016x}",
        settings.tune_model,
        settings.ensemble_model,
        f"{heads.RECIPE} {descent.RECIPE}",
        settings.seed,
        folder.questionnaire.digest,
        training.digest,
    )
    writers = {sentence.writer for sentence in [*(judgment.sentence for judgment in judgments), *background]}
    pairs = sorted(training.pairs())
    return TunedModel(origin, weights, tuned_heads, second_heads, sorted(writers), pairs)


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


def _embed(
    folder: Folder,
    name: str,
    encoder: SentenceTransformerEncoder,
    progress: Progress,
    sentences: Sequence[Sentence],
) -> Vectors:
    parts, step = [], f"Embedding with {name}"
    for start in range(0, len(sentences), EMBEDDED_AT_ONCE):
        progress(step, start, len(sentences))
        part = sentences[start : start + EMBEDDED_AT_ONCE]
        parts.append(folder.embeddings(cache_name(name), part, encoder.encode, EMBEDDED_AT_ONCE))
    progress(step, len(sentences), len(sentences))
    return np.vstack(parts)
