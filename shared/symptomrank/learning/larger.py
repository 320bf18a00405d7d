"""The encoders that read only candidates: the larger one, and a fine-tuned one. What they say is kept."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.encoders import MPNET, MULTILINGUAL_MPNET, open_encoder
from symptomrank.encoders.protocol import Changes, Encoder
from symptomrank.learning.scoring import first_persons, logits, matrix
from symptomrank.learning.tuned_model import TunedModel
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.records import Progress, Sentence, Vectors

_PIECES = 64
"""They read a sentence's start alone, which bounds the time that a candidate can take."""
_AT_ONCE = 512


class LargerEncoders:
    """Each loads only for a text that the folder has not cached. Safe to share between threads."""

    def __init__(self, model: str | None, embedding: Embedding, cache: ModelCache) -> None:
        self._model, self._embedding, self._cache = model, embedding, cache
        self._loaded: dict[str, Encoder] = {}
        self._tuned: tuple[TunedModel, Encoder] | None = None
        self._running = Lock()

    @property
    def model(self) -> str:
        return self._model or (MPNET if self._embedding.spec.is_english else MULTILINGUAL_MPNET)

    def vectors(self, sentences: Sequence[Sentence], progress: Progress, model: str | None = None) -> Vectors:
        name = model or self.model

        def encode(texts: list[str]) -> Vectors:
            if name not in self._loaded:
                self._loaded[name] = open_encoder(name, max_pieces=_PIECES)
            return self._loaded[name].encode(texts)

        step = f"Reading with {name.rpartition('/')[2]}"
        return self._rows(f"{name}, first {_PIECES} tokens", sentences, encode, step, progress)

    def tuned_logits(self, model: TunedModel, sentences: Sequence[Sentence], progress: Progress) -> Vectors:
        """A column for each symptom."""

        def score(texts: list[str]) -> Vectors:
            products = self.tuned_encoder(model).encode(texts) @ matrix(model.heads)
            return logits(model.heads, products, first_persons(texts)).astype(np.float32)

        return self._rows(
            f"tuned {model.origin.id}", sentences, score, "Reading with the tuned model", progress
        )

    def tuned_encoder(self, model: TunedModel) -> Encoder:
        tuned = self._tuned
        if tuned is None or tuned[0] is not model:
            changes = Changes(model.weights, model.prepared)
            self._tuned = tuned = (
                model,
                open_encoder(model.origin.base_model, max_pieces=_PIECES, changes=changes),
            )
        return tuned[1]

    def _rows(
        self,
        key: str,
        sentences: Sequence[Sentence],
        compute: Callable[[list[str]], Vectors],
        step: str,
        progress: Progress,
    ) -> Vectors:
        # By length, since an encoder is quickest on many texts of one length.
        order = np.argsort([len(each.text) for each in sentences], kind="stable")
        parts: list[Vectors] = []
        started = False

        def reported(texts: list[str]) -> Vectors:
            nonlocal started
            started = True
            progress(step, _AT_ONCE * len(parts), len(order))
            return compute(texts)

        for start in range(0, len(order), _AT_ONCE):
            part = [sentences[row] for row in order[start : start + _AT_ONCE]]
            with self._running:
                parts.append(self._cache.rows(key, part, reported, _AT_ONCE))
        if started:
            progress(step, len(order), len(order))
        return np.vstack(parts)[np.argsort(order)]
