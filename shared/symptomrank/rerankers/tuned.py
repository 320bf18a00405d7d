"""`tuned`: the logit of an encoder that was fine-tuned on the judgments."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from threading import Lock

from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, torch_missing
from symptomrank.errors import NotReadyError
from symptomrank.folder import Folder
from symptomrank.learning import finetune, heads, tuned_model
from symptomrank.learning.tuned_model import TunedModel
from symptomrank.records import Hit, Scores, Sentence, Symptom


class Scorer:
    """One trained model at work. Its encoders load only for a text that the folder has not cached."""

    def __init__(self, folder: Folder, model: TunedModel) -> None:
        self._folder = folder
        self.model = model
        self._places = {symptom.id: place for place, symptom in enumerate(folder.questionnaire.symptoms)}

    def tuned(self, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        logits = self._folder.embeddings(
            f"tuned {self.model.origin.id}",
            sentences,
            lambda texts: heads.logits(self.model.heads, self._tuned.encode(texts), texts),
            finetune.EMBEDDED_AT_ONCE,
        )
        return logits[:, self._places[symptom.id]]

    def second(self, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        vectors = self._folder.embeddings(
            finetune.cache_name(self.model.origin.second_model),
            sentences,
            lambda texts: self._second.encode(texts),
            finetune.EMBEDDED_AT_ONCE,
        )
        head = self.model.second_heads[self._places[symptom.id]]
        return heads.logits([head], vectors, [sentence.text for sentence in sentences])[:, 0]

    @cached_property
    def _tuned(self) -> SentenceTransformerEncoder:
        return finetune.tuned_encoder(self.model.origin.base_model, self.model.weights)

    @cached_property
    def _second(self) -> SentenceTransformerEncoder:
        return finetune.short_encoder(self.model.origin.second_model)


class TunedReranker:
    depth = 2000

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._scorer: Scorer | None = None
        self._scoring = Lock()

    def lacks(self) -> str | None:
        if missing := torch_missing():
            return missing
        try:
            tuned_model.read_origin(self._folder)
        except NotReadyError as error:
            return str(error)
        return None

    def provenance(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(tuned_model.read_origin(self._folder)).items()}

    def score(self, symptom: Symptom, candidates: Sequence[Hit]) -> Scores:
        with self._scoring:
            # Another process may have fine-tuned since the last call.
            if self._scorer is None or self._scorer.model.origin != tuned_model.read_origin(self._folder):
                self._scorer = Scorer(self._folder, tuned_model.load(self._folder))
            return self.score_with(self._scorer, symptom, [hit.sentence for hit in candidates])

    @staticmethod
    def score_with(scorer: Scorer, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        return scorer.tuned(symptom, sentences)
