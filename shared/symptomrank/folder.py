"""A data folder: its ledger, its store, and the one encoder whose vectors it holds."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from symptomrank.errors import InputError, UnavailableError
from symptomrank.learning.training import Training, read_training, summary
from symptomrank.ledger.corpus import count_sentences, forgotten_writers
from symptomrank.ledger.database import Database, get_fact, set_fact
from symptomrank.ledger.embeddings import cached_embeddings
from symptomrank.records import Sentence, Symptom, Vectors
from symptomrank.settings import Settings
from symptomrank.text import digest

if TYPE_CHECKING:
    from symptomrank.encoders.protocol import Encoder, EncoderSpec
    from symptomrank.questionnaires import Questionnaire
    from symptomrank.store.protocol import Payload, Point, Store

BACKGROUND_SIZE = 5000


class Background(NamedTuple):
    """The sentences with the lowest point ids: a uniform sample that no order of commands changes."""

    sentences: list[Sentence]
    vectors: Vectors
    digest: str


class Folder:
    """Each part is opened at its first use, and is safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.path = settings.data
        self.db = Database(self.path)
        self._store: Store | None = None
        self._encoder: tuple[EncoderSpec, Encoder] | None = None
        self._training = Training((), "", ())
        self._background: Background | None = None
        self._opening_store, self._loading_encoder = RLock(), RLock()
        self._spec_for = cache(self._choose_spec)

    @cached_property
    def questionnaire(self) -> "Questionnaire":
        from symptomrank.questionnaires import load_questionnaire

        return load_questionnaire(self.settings.questionnaire)

    @property
    def spec(self) -> "EncoderSpec":
        """The folder's encoder, or the one that the settings choose for a folder with no sentences."""
        from symptomrank.encoders.protocol import EncoderSpec

        fact = self.db.fact("encoder")
        held = EncoderSpec(**fact) if fact else None
        spec = self._spec_for(held)
        if held and spec != held and (spec.dimension != held.dimension or self._holds_sentences()):
            raise InputError(
                f"{self.path} holds the vectors of {held}, which can't be mixed with those of {spec}. "
                "Leave the model and the precision unset, or use a new data folder."
            )
        return spec

    def fix_encoder(self) -> None:
        spec = asdict(self.spec)
        if self.db.fact("encoder") != spec:
            with self.db.write() as connection:
                set_fact(connection, "encoder", spec)

    @property
    def encoder(self) -> "Encoder":
        from symptomrank.encoders import load_encoder

        with self._loading_encoder:
            spec = self.spec
            if self._encoder is None or self._encoder[0] != spec:
                self._encoder = spec, load_encoder(spec, self.settings.model_folder)
            return self._encoder[1]

    @property
    def store(self) -> "Store":
        with self._opening_store:
            if self._store is None:
                self._store = self._open_store()
            return self._store

    def embeddings(
        self,
        model: str,
        sentences: Sequence[Sentence],
        compute: Callable[[list[str]], Vectors],
        batch: int = 256,
    ) -> Vectors:
        return cached_embeddings(self.db, model, sentences, compute, batch)

    def embed(self, sentences: Sequence[Sentence]) -> Vectors:
        spec = self.spec
        vectors = self.embeddings(str(spec), sentences, lambda texts: self.encoder.encode(texts), 4096)
        return vectors.reshape(-1, spec.dimension)

    def points(self, ids: Sequence[int], vectors: bool = False) -> list["Point"]:
        """Those in the index. All text is read through here, so a tombstone is honoured at once."""
        if not ids or not self._holds_sentences():
            return []
        points = self.store.retrieve("sentences", ids, vectors)
        forgotten = self.forgotten()
        return [point for point in points if point.payload["writer"] not in forgotten]

    def forgotten(self) -> set[str]:
        with self.db.read() as connection:
            return forgotten_writers(connection)

    def sentences(self, ids: Sequence[str]) -> list[Sentence]:
        return [sentence_of(point.payload) for point in self.points([digest(id) for id in ids])]

    def training(self) -> Training:
        training, name = self._training, self.questionnaire.name
        with self.db.read() as connection:
            facts = summary(connection, name)
            if (facts["digest"], tuple(facts["sources"])) != (training.digest, training.sources):
                self._training = training = read_training(connection, name)
        return training

    def examples(self, symptom: Symptom) -> list[Sentence]:
        """The symptom's judged-relevant sentences, or the questionnaire's while there are none."""
        judged = [j.sentence for j in self.training().judgments if j.relevant and j.symptom == symptom.id]
        return judged or [Sentence("", text) for text in symptom.examples]

    def background(self) -> Background:
        rows = self.db.rows(
            "SELECT DISTINCT point, text FROM occurrences INDEXED BY occurrences_by_point"
            " WHERE stored AND writer NOT IN (SELECT id FROM writers JOIN forgotten ON name = forgotten.writer)"
            " ORDER BY point LIMIT ?",
            (BACKGROUND_SIZE,),
        )
        background = self._background
        if background is None or background.digest != _digest(rows):
            points = self.points([point for point, _ in rows], vectors=True)
            self._background = background = Background(
                [sentence_of(point.payload) for point in points],
                np.array([point.vector for point in points], np.float32).reshape(-1, self.spec.dimension),
                # Of what came back, in case the indexer wrote in between.
                _digest([(point.id, digest(point.payload["text"])) for point in points]),
            )
        return background

    def close(self) -> None:
        with self._opening_store:
            if self._store is not None:
                self._store.close()
                self._store = None
        self.db.close()

    def _choose_spec(self, held: "EncoderSpec | None") -> "EncoderSpec":
        model, precision = self.settings.model, self.settings.precision
        if held and model in (None, held.model) and precision in (None, held.precision):
            return held
        from symptomrank.encoders import choose_encoder

        if held is None:
            return choose_encoder(model, precision)
        chosen = choose_encoder(model or held.model, precision)
        return held if chosen.model == held.model and precision in (None, held.precision) else chosen

    def _holds_sentences(self) -> bool:
        return bool(self.db.rows("SELECT 1 FROM occurrences LIMIT 1"))

    def _open_store(self) -> "Store":
        from symptomrank.store import open_store

        self.fix_encoder()
        settings, key = self.settings, self.settings.qdrant_api_key
        with self.db.read() as connection:
            id, before = get_fact(connection, "id"), count_sentences(connection)
        store = open_store(
            self.path,
            id,
            self.spec.dimension,
            settings.qdrant_url,
            key.get_secret_value() if key else None,
            settings.qdrant_shards,
        )
        try:
            found = store.count("sentences") if before else 0
            with self.db.read() as connection:
                if found < (expected := min(before, count_sentences(connection))):
                    raise UnavailableError(
                        f"{self.path} lists {expected:,} sentences, but its store has {found:,}. Set "
                        "SYMPTOMRANK_QDRANT_URL as it was when they were indexed, or restore a backup."
                    )
        except BaseException:
            store.close()
            raise
        return store


def sentence_of(payload: "Payload") -> Sentence:
    return Sentence(payload["id"], payload["text"], payload["writer"], payload["pre"], payload["post"])


def _digest(rows: Sequence[tuple[int, ...]]) -> str:
    return f"{digest(repr(rows)):016x}"
