"""The one interface behind which every re-ranker stands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from symptomrank.records import Hit, Scores, Symptom

if TYPE_CHECKING:
    from symptomrank.folder import Folder


class Reranker(Protocol):
    """Cheap to import and to make: models load at the first `score`, and are kept."""

    def __init__(self, folder: "Folder") -> None: ...

    def lacks(self) -> str | None:
        """What the user must install, set or run first. Quick, and never uses the network."""

    def provenance(self) -> dict[str, str]:
        """The models and settings behind the scores. Quick; cached rankings are keyed by it."""

    def score(self, symptom: Symptom, candidates: Sequence[Hit]) -> Scores:
        """One finite score for each first-stage hit. Higher is better."""
