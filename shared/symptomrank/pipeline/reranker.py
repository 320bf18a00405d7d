"""The one interface behind which every re-ranker of the package stands."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from symptomrank.pipeline.request import Snapshot
from symptomrank.records import Pairs, Scores, Sentence, Symptom


class Reranker(ABC):
    """Cheap to import and to make: models load at the first `score`, and are kept.

    Each parameter of its constructor is filled by name: with a setting, with `cache`, the `ModelCache`,
    or with `larger`, the `LargerEncoders`.
    """

    @abstractmethod
    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        """One finite score for each sentence. Higher is better."""

    def lacks(self, snapshot: Snapshot) -> str | None:
        """What the user must install, set or run first. Quick, and never uses the network."""
        return None

    def provenance(self, snapshot: Snapshot) -> dict[str, Any]:
        """The models and settings behind the scores. Quick; kept rankings are keyed by it."""
        return {}

    def notes(self, symptom: Symptom, sentences: Sequence[Sentence]) -> dict[str, Any]:
        """After `score`: what to add to the provenance of that one ranking."""
        return {}

    def trained_on(self, snapshot: Snapshot) -> Pairs:
        """Any judgments behind its model, which the snapshot may no longer have."""
        return frozenset()
