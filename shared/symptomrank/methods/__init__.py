"""Every named method, as a line of stages. A new re-ranker is a file in `rerankers/`, and a line here."""

from dataclasses import dataclass
from typing import NamedTuple

from symptomrank.errors import NotFoundError
from symptomrank.methods.larger import larger
from symptomrank.pipeline.learned import heads
from symptomrank.pipeline.rerank import Rerank
from symptomrank.pipeline.retrieve import centroid
from symptomrank.pipeline.stages import Named, Stage

DEFAULT_METHOD = "learned"


@dataclass(frozen=True, repr=False)
class Method(Named):
    hosted: bool = False
    """Whether it sends text to another program."""

    @property
    def slow(self) -> bool:
        return any(isinstance(stage, Rerank) for stage in self.walk())


class MethodInfo(NamedTuple):
    name: str
    description: str
    hosted: bool
    slow: bool
    lacks: str | None


def by(reranker: str, keep: int = 0, depth: int = 1000, weight: float | None = None) -> Stage:
    """A class in `rerankers/`, imported at its first use. A fixed depth keeps the top the same for any limit."""
    return Rerank(f"{__name__}.rerankers.{reranker}", keep, depth, weight)


# fmt: off
METHODS = (
    Method("learned", heads(), "Quick: a linear head for each symptom"),
    Method("tuned", heads() >> by("tuned.TunedReranker", depth=2000), "An encoder fine-tuned on the judgments"),
    Method("ensemble", heads() >> larger(), "The best, and slower: learned, together with a larger encoder"),
    Method("llm", heads() >> by("llm.LLMReranker"), "A chat model's verdict on each sentence", hosted=True),
    Method("config1", centroid(), "Cosine to the centroid of the examples"),
    Method("config2", centroid(preprocessed=True), "config1 on preprocessed, first-person sentences"),
    Method("config3", centroid() >> by("embedding.EmbeddingReranker", keep=100), "config1, then a larger encoder"),
    Method("config4", centroid() >> by("openai_embedding.OpenAIReranker", keep=100), "config1, then OpenAI",
           hosted=True),
    Method("config5", centroid() >> by("bm25.BM25Reranker", keep=100), "config1, then BM25"),
    Method("cross-encoder", centroid() >> by("cross_encoder.CrossEncoderReranker", weight=0.01),
           "config1, mixed with a cross-encoder"),
)
# fmt: on


def method(name: str) -> Method:
    """The named method, as a stage to rank by or to build on."""
    for each in METHODS:
        if each.name == str(name).lower():
            return each
    raise NotFoundError(f"No such method. Use one of: {', '.join(each.name for each in METHODS)}.")


def as_pipeline(name_or_stage: str | Stage) -> Stage:
    return name_or_stage if isinstance(name_or_stage, Stage) else method(name_or_stage)
