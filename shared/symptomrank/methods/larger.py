"""The stage of `ensemble`. Unlike other re-rankers it fits heads, so it is given the whole context."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from symptomrank.learning.recipe import Weights
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.rerank import Rerank
from symptomrank.pipeline.reranker import Reranker
from symptomrank.pipeline.stages import Stage

if TYPE_CHECKING:
    from symptomrank.pipeline.candidates import Candidates

_DEPTH = 1500


@dataclass(frozen=True, repr=False)
class Larger(Rerank):
    weights: Weights = field(default_factory=Weights)
    tuned: bool = True
    exact: bool = False

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        return Rerank.run(replace(self, exact=request.exact), request, context)

    def __repr__(self) -> str:
        stage = f"larger({', '.join(['tuned=False'] * (not self.tuned) + self.weights.changed())})"
        return f"({self.source} >> {stage})" if self.source else stage

    def _reranker(self, context: Context) -> Reranker:
        from symptomrank.methods.rerankers.ensemble import Ensemble

        return Ensemble(context, self.weights, self.tuned, self.exact)


def larger(tuned: bool = True, **weights: float) -> Stage:
    """The learned score on both encoders, with the fine-tuned one if there is one. It takes the weights of `heads`."""
    return Larger("larger", depth=_DEPTH, weights=Weights(**weights), tuned=tuned)
