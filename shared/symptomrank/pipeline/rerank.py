"""The stage that reads text: it gives candidates new scores, by a user's function or one of our re-rankers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from symptomrank.errors import InputError
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request, Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.pipeline.stages import Stage, at_least_usual
from symptomrank.records import Pairs, Scores, Sentence, Symptom

if TYPE_CHECKING:
    from symptomrank.pipeline.candidates import Candidates

Scorer = Callable[[Symptom, list[Sentence]], Sequence[float] | Scores]


class _Function(Reranker):
    def __init__(self, function: Scorer) -> None:
        self._function = function

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Any:
        return self._function(symptom, list(sentences))

    def provenance(self, snapshot: Snapshot) -> dict[str, Any]:
        return {"function": _name(self._function)}


@dataclass(frozen=True, repr=False)
class Rerank(Stage):
    scorer: Scorer | str
    """A function, or the full name of a `Reranker` class."""
    keep: int = 0
    depth: int | None = None
    weight: float | None = None
    source: Stage | None = None

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        if self.source is None:
            raise InputError(f'{self} has no candidates. Put a method first: method("learned") >> {self}.')
        deeper = replace(request, depth=max(request.depth, self.depth or 0))
        for symptom, each in zip(
            request.symptoms, self.source.run(at_least_usual(deeper), context), strict=True
        ):
            middle = self._rescored(symptom, each[self.keep : self.depth], context)
            yield each[: self.keep].then(middle).then(each[self.depth or len(each) :])

    def after(self, source: Stage) -> Stage:
        return replace(self, source=self.source.after(source) if self.source else source)

    def sources(self) -> tuple[Stage, ...]:
        return (self.source,) if self.source else ()

    def lacks(self, context: Context) -> str | None:
        return self._reranker(context).lacks(context.snapshot)

    def provenance(self, context: Context) -> dict[str, Any]:
        return {"reranker": self._reranker(context).provenance(context.snapshot)}

    def trained_on(self, context: Context) -> Pairs:
        return self._reranker(context).trained_on(context.snapshot)

    def __repr__(self) -> str:
        options = {"keep": self.keep, "depth": self.depth, "weight": self.weight}
        arguments = [_name(self.scorer), *(f"{name}={value}" for name, value in options.items() if value)]
        stage = f"rerank({', '.join(arguments)})"
        return f"({self.source} >> {stage})" if self.source else stage

    def _reranker(self, context: Context) -> Reranker:
        return context.reranker(self.scorer) if isinstance(self.scorer, str) else _Function(self.scorer)

    def _rescored(self, symptom: Symptom, candidates: "Candidates", context: Context) -> "Candidates":
        import numpy as np

        candidates, reranker = candidates.with_text(context.corpus), self._reranker(context)
        if not (sentences := candidates.sentences()):
            return candidates
        given = reranker.score(symptom, sentences, context.snapshot)
        try:
            scores = np.fromiter(given, np.float64)
        except (TypeError, ValueError):
            scores = np.empty(0)
        if len(scores) != len(sentences) or not (np.abs(scores) < 1e37).all():
            raise InputError(
                f"{_name(self.scorer)} must return one finite number for each sentence: "
                f"{len(sentences):,} for symptom {symptom.id}."
            )
        if self.weight is not None:
            scores = candidates.scores + self.weight * scores
        noted = replace(candidates, notes={**candidates.notes, **reranker.notes(symptom, sentences)})
        return noted.rescored(scores).sorted(context.corpus)


def rerank(
    scorer: Scorer | str, keep: int = 0, depth: int | None = None, weight: float | None = None
) -> Stage:
    """Order the candidates by `scorer(symptom, sentences)`, which gives one score for each sentence.

    The first `keep` ranks stay as they are, and so do those past `depth`. With a `weight`, that many times the
    new score is added to the old one, in place of replacing it.
    """
    if not isinstance(scorer, str) and not callable(scorer):
        raise InputError("rerank takes a function of a symptom and a list of sentences.")
    if keep < 0 or (depth is not None and depth <= keep):
        raise InputError("rerank's keep must be 0 or more, and its depth more than that.")
    return Rerank(scorer, keep, depth, weight)


def _name(scorer: Scorer | str) -> str:
    if isinstance(scorer, str):
        return scorer.rpartition(".")[2]
    return str(getattr(scorer, "__name__", type(scorer).__name__))
