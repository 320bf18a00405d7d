"""What a pipeline needs before it can run, and what it says of itself afterwards."""

from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from typing import Any

from symptomrank.encoders import model_revision
from symptomrank.encoders.protocol import EncoderSpec
from symptomrank.errors import NotReadyError
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.stages import Named, Stage
from symptomrank.records import Pairs


def name_of(pipeline: Stage) -> str:
    """One word, since it is the tag of a run file."""
    return pipeline.name if isinstance(pipeline, Named) else "custom"


def lacks(pipeline: Stage, context: Context) -> str | None:
    return next(filter(None, (stage.lacks(context) for stage in pipeline.walk())), None)


def require_ready(pipeline: Stage, context: Context) -> None:
    context.corpus.require_sentences(context.snapshot.corpus)
    if missing := lacks(pipeline, context):
        raise NotReadyError(f"{name_of(pipeline)} can't run yet. {missing}")


def provenance(pipeline: Stage, request: Request, context: Context, encoder: EncoderSpec) -> dict[str, Any]:
    """All that decides a ranking, but its symptom and how far down it is read."""
    snapshot = context.snapshot
    corpus, training, questionnaire = snapshot.corpus, snapshot.training, snapshot.questionnaire
    stages: dict[str, Any] = {}
    for stage in pipeline.walk():
        for role, facts in stage.provenance(context).items():
            earlier = sum(key.startswith(role) for key in stages)
            stages[f"{role}_{earlier + 1}" if earlier else role] = facts
    return {
        "method": name_of(pipeline),
        "pipeline": str(pipeline.line if isinstance(pipeline, Named) else pipeline),
        "version": _version(),
        "first_stage": None,
        "reranker": None,
        **stages,
        "exact": request.exact,
        **({"filter": request.filter.document()} if request.filter else {}),
        "encoder": _encoder(encoder),
        "questionnaire": {"name": questionnaire.name, "digest": questionnaire.digest},
        "judgments": {
            "digest": training.digest,
            "count": len(training.judgments),
            "sources": list(training.sources),
        },
        "corpus": {"digest": corpus.digest, "sentences": corpus.sentences, "revision": corpus.revision},
    }


def trained_on(pipeline: Stage, context: Context) -> Pairs:
    pairs = context.snapshot.training.pairs
    for stage in pipeline.walk():
        if more := stage.trained_on(context):
            pairs |= frozenset(more)
    return pairs


@cache
def _version() -> str:
    return version("symptomrank")


@cache
def _encoder(spec: EncoderSpec) -> dict[str, Any]:
    return asdict(spec) | {"revision": model_revision(spec.model)}
