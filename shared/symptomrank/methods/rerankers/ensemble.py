"""`ensemble`: `tuned`, fused with a linear head on a second, larger encoder."""

from collections.abc import Sequence

import numpy as np

from symptomrank.methods.rerankers.tuned import Scorer, TunedReranker
from symptomrank.records import Scores, Sentence, Symptom

_SECOND_DEPTH = 500
_SECOND_SHARE = 0.5


class EnsembleReranker(TunedReranker):
    @staticmethod
    def score_with(scorer: Scorer, symptom: Symptom, sentences: Sequence[Sentence]) -> Scores:
        """The larger encoder is slow, so it reads only the best sentences of `tuned`."""
        tuned = scorer.tuned(symptom, sentences).astype(np.float64)
        best = np.argsort(-tuned, kind="stable")[:_SECOND_DEPTH]
        second = scorer.second(symptom, [sentences[row] for row in best])
        fused = (1 - _SECOND_SHARE) * tuned[best] + _SECOND_SHARE * second
        scores: Scores = tuned - tuned.max() + fused.min() - 1
        scores[best] = fused
        return scores
