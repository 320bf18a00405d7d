"""`tuned`: the logit of an encoder that was fine-tuned on the judgments."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from threading import Lock

from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, torch_missing
from symptomrank.errors import NotReadyError
from symptomrank.learning import finetune, heads
from symptomrank.learning.tuned_model import TunedModel
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Pairs, Scores, Sentence, Symptom


class Scorer:
    """One trained model at work. Its encoders load only for a text that the folder has not cached."""

    def __init__(self, cache: ModelCache, model: TunedModel, symptoms: Sequence[Symptom]) -> None:
        self._cache = cache
        self.model = model
        self._places = {symptom.id: place for place, symptom in enumerate(symptoms)}

    def tuned(self, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        logits = self._cache.rows(
            f"tuned {self.model.origin.id}",
            sentences,
            lambda texts: heads.logits(self.model.heads, self._tuned.encode(texts), texts),
            finetune.EMBEDDED_AT_ONCE,
        )
        return logits[:, self._places[symptom.id]]

    def second(self, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        vectors = self._cache.rows(
            finetune.cache_name(self.model.origin.second_model),
            sentences,
            lambda texts: self._second.encode(texts),
            finetune.EMBEDDED_AT_ONCE,
        )
        head = self.model.second_heads[self._places[symptom.id]]
        return heads.logits([head], vectors, [sentence.text for sentence in sentences])[:, 0]

    @cached_property
    def _tuned(self) -> SentenceTransformerEncoder:
        return finetune.tuned_encoder(self.model.origin.base_model, self.model.weights())

    @cached_property
    def _second(self) -> SentenceTransformerEncoder:
        return finetune.short_encoder(self.model.origin.second_model)


class TunedReranker(Reranker):
    def __init__(self, cache: ModelCache) -> None:
        self._cache = cache
        self._scorer: Scorer | None = None
        self._scoring = Lock()

    def lacks(self, snapshot: Snapshot) -> str | None:
        if missing := torch_missing():
            return missing
        try:
            snapshot.tuned()
        except NotReadyError as error:
            return str(error)
        return None

    def provenance(self, snapshot: Snapshot) -> dict[str, str | None]:
        return {name: str(value) for name, value in asdict(snapshot.tuned().origin).items()}

    def trained_on(self, snapshot: Snapshot) -> Pairs:
        return snapshot.tuned().pairs

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        with self._scoring:
            if self._scorer is None or self._scorer.model is not snapshot.tuned():
                self._scorer = Scorer(self._cache, snapshot.tuned(), snapshot.questionnaire.symptoms)
            return self.score_with(self._scorer, symptom, sentences)

    @staticmethod
    def score_with(scorer: Scorer, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        return scorer.tuned(symptom, sentences)
