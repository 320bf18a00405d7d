"""The first stage of `learned`: a linear head for each symptom, with what the score adds to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symptomrank.learning.recipe import RECIPE, Weights
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.stages import Stage

if TYPE_CHECKING:
    from symptomrank.pipeline.candidates import Candidates


@dataclass(frozen=True, repr=False)
class Heads(Stage):
    weights: Weights

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        from symptomrank.pipeline.highest import highest

        learned = context.fits.learned(context.snapshot, self.weights, request.exact)
        places = map(context.snapshot.questionnaire.symptoms.index, request.symptoms)
        return highest(context.corpus, learned, list(places), request)

    def provenance(self, context: Context) -> dict[str, Any]:
        return {"first_stage": f"head: {RECIPE}"}

    def __repr__(self) -> str:
        return f"heads({', '.join(self.weights.changed())})"


def heads(
    prior: float = 1.0, feedback: float = 1.0, rivals: float = 1.0, written: float = 1.0, length: float = 1.0
) -> Stage:
    """The learned score. Each argument multiplies the usual weight of that part, so 0 turns it off."""
    return Heads(Weights(prior, feedback, rivals, written, length))
