"""A cross-encoder that reads the symptom's description and the sentence together."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from symptomrank.encoders import model_revision
from symptomrank.encoders.sentence_transformer import load_model, torch_missing
from symptomrank.errors import InputError
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Scores, Sentence, Symptom, Vectors


class CrossEncoderReranker(Reranker):
    def __init__(self, cache: ModelCache, cross_encoder_model: str) -> None:
        self._cache = cache
        self._name = cross_encoder_model
        self._scoring = Lock()

    def lacks(self, snapshot: Snapshot) -> str | None:
        return torch_missing()

    def provenance(self, snapshot: Snapshot) -> dict[str, str | None]:
        return {"model": self._name, "revision": model_revision(self._name)}

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        def logits(texts: list[str]) -> Vectors:
            pairs = [(symptom.description, text) for text in texts]
            # No sigmoid: in float32 it rounds confident scores into ties.
            found = self._model.predict(pairs, activation_fn=lambda logit: logit, show_progress_bar=False)
            return np.asarray(found, np.float32).reshape(-1, 1)

        key = f"cross-encoder {self._name} {symptom.description}"
        with self._scoring:
            return self._cache.rows(key, sentences, logits)[:, 0]

    @cached_property
    def _model(self) -> Any:
        model = load_model(self._name, "CrossEncoder")
        # Any other model loads too, under a new head with random weights.
        trained = model.config.architectures or ()
        if model.num_labels != 1 or not any(
            kind.endswith(("Classification", "CausalLM")) for kind in trained
        ):
            raise InputError(
                f"{self._name} does not give a pair of texts one score. "
                "Set SYMPTOMRANK_CROSS_ENCODER_MODEL to a re-ranking cross-encoder."
            )
        return model
