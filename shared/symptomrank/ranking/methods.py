"""Every method: a first stage, then at most one re-ranker. A new one is a file there and a line here."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from symptomrank.errors import NotFoundError

if TYPE_CHECKING:
    from symptomrank.learning.fits import Kind
    from symptomrank.rerankers.protocol import Reranker

DEFAULT_METHOD = "learned"


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    first_stage: "Kind"
    description: str
    reranker: str = ""
    """`module.Class` in `symptomrank.rerankers`."""
    frozen: int = 0
    """How many ranks stay as the first stage left them."""
    hosted: bool = False
    """Whether it sends text to another program."""

    def reranker_class(self) -> "type[Reranker]":
        module, name = self.reranker.split(".")
        found: type[Reranker] = getattr(import_module(f"symptomrank.rerankers.{module}"), name)
        return found


class MethodInfo(NamedTuple):
    name: str
    description: str
    hosted: bool
    slow: bool
    lacks: str | None


# fmt: off
METHODS = (
    Method("learned", "head", "A linear head for each symptom, with a first-person prior"),
    Method("tuned", "head", "An encoder fine-tuned on the judgments", "tuned.TunedReranker"),
    Method("ensemble", "head", "tuned, fused with a larger encoder", "ensemble.EnsembleReranker"),
    Method("llm", "head", "A chat model's verdict on each sentence", "llm.LLMReranker", hosted=True),
    Method("config1", "centroid", "Cosine to the centroid of the examples"),
    Method("config2", "preprocessed-centroid", "config1 on preprocessed, first-person sentences"),
    Method("config3", "centroid", "config1, then a larger encoder", "embedding.EmbeddingReranker", 100),
    Method("config4", "centroid", "config1, then OpenAI", "openai_embedding.OpenAIReranker", 100, hosted=True),
    Method("config5", "centroid", "config1, then BM25", "bm25.BM25Reranker", 100),
    Method("cross-encoder", "centroid", "config1, then a cross-encoder", "cross_encoder.CrossEncoderReranker"),
)
# fmt: on


def find_method(name: str) -> Method:
    for method in METHODS:
        if method.name == name.lower():
            return method
    raise NotFoundError(f"No such method. Use one of: {', '.join(method.name for method in METHODS)}.")
