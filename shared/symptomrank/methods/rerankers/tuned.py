"""`tuned`: the logit of an encoder that was fine-tuned on the judgments."""

from collections.abc import Sequence
from typing import Any

from symptomrank.errors import NotReadyError
from symptomrank.learning.larger import LargerEncoders
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Pairs, Scores, Sentence, Symptom, silent


class TunedReranker(Reranker):
    def __init__(self, larger: LargerEncoders) -> None:
        self._larger = larger

    def lacks(self, snapshot: Snapshot) -> str | None:
        try:
            snapshot.tuned()  # In a cross-validation, this trains one.
        except NotReadyError as error:
            return str(error)
        return None

    def provenance(self, snapshot: Snapshot) -> dict[str, Any]:
        return snapshot.tuned().origin.facts()

    def trained_on(self, snapshot: Snapshot) -> Pairs:
        return snapshot.tuned().pairs

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        logits = self._larger.tuned_logits(snapshot.tuned(), sentences, silent)
        return logits[:, snapshot.questionnaire.symptoms.index(symptom)]
