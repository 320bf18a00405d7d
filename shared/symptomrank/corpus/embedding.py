"""The one encoder whose vectors a data folder holds."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from threading import RLock

from symptomrank.encoders import MINILM, MULTILINGUAL, choose_encoder, is_same_model, load_encoder
from symptomrank.encoders.protocol import Encoder, EncoderSpec
from symptomrank.errors import InputError
from symptomrank.language.splitting import Fits
from symptomrank.ledger.corpus import holds_sentences
from symptomrank.ledger.database import Database, set_fact
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.records import Sentence, Vectors

_ALWAYS_READ = 70
"""Bytes. The models that read the least take 75 pieces."""


class Embedding:
    """The model loads at its first use. Safe to share between threads."""

    def __init__(
        self,
        db: Database,
        model: str | None,
        precision: str | None,
        model_folder: Path | None,
        language: str | None = None,
    ) -> None:
        self._db = db
        self._model, self._precision, self._model_folder = model, precision, model_folder
        self._language = language
        self._encoder: tuple[EncoderSpec, Encoder] | None = None
        self._loading = RLock()
        self._spec_for = cache(self._choose_spec)

    @property
    def spec(self) -> EncoderSpec:
        """The folder's encoder, or the one that the settings choose for a folder with no sentences."""
        fact = self._db.fact("encoder")
        held = EncoderSpec(**fact) if fact else None
        spec = self._spec_for(held)
        if (
            held
            and str(spec) != str(held)
            and (spec.dimension != held.dimension or holds_sentences(self._db))
        ):
            raise InputError(
                f"{self._db.folder} holds the vectors of {held}, which can't be mixed with those of {spec}. "
                "Leave the model, the language and the precision unset, or use a new data folder."
            )
        return spec

    @property
    def language(self) -> str:
        """Empty if the user has never named one. It loads no model."""
        return self._language or str((self._db.fact("encoder") or {}).get("language", ""))

    def fix(self) -> EncoderSpec:
        """Write the choice down, before the first vector is stored."""
        spec = self.spec
        if self._db.fact("encoder") != asdict(spec):
            with self._db.write() as connection:
                set_fact(connection, "encoder", asdict(spec))
        return spec

    @property
    def encoder(self) -> Encoder:
        with self._loading:
            spec = self.spec
            if self._encoder is None or self._encoder[0] != spec:
                self._encoder = spec, load_encoder(spec, self._model_folder)
            return self._encoder[1]

    def length_test(self) -> Fits:
        """For the readers. The model loads at the first text that any model might find too long."""
        encoder = cache(lambda: self.encoder)
        return lambda text: len(text.encode()) <= _ALWAYS_READ or encoder().fits(text)

    def embed(self, sentences: Sequence[Sentence]) -> Vectors:
        """For examples and judged sentences, whose vectors are kept in the ledger."""
        spec, kept = self.spec, ModelCache(self._db)
        vectors = kept.rows(str(spec), sentences, lambda texts: self.encoder.encode(texts), 4096)
        return vectors.reshape(-1, spec.dimension)

    def _choose_spec(self, held: EncoderSpec | None) -> EncoderSpec:
        language = self._language or (held.language if held else "")
        english, model, precision = language in ("", "en"), self._model, self._precision
        if model is None:
            model = held.model if held and held.is_english == english else MINILM if english else MULTILINGUAL
        if held and is_same_model(model, held.model) and precision in (None, held.precision):
            return replace(held, language=language)
        return replace(choose_encoder(model, precision), language=language)
