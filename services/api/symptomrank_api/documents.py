"""The shapes of the answers, as the OpenAPI document gives them."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class SymptomName(BaseModel):
    id: int
    slug: str
    name: str


class Symptom(SymptomName):
    description: str
    examples: int = Field(description="How many example sentences the questionnaire has for it.")


class Hit(BaseModel):
    """Each column that `index --keep` named is a further key."""

    model_config = ConfigDict(extra="allow")

    rank: int
    id: str
    score: float = Field(description="Orders this list. It is neither a probability nor a severity.")
    text: str
    pre: str = Field(description="The sentence before, if the corpus has it.")
    post: str = Field(description="The sentence after.")
    writer: str
    writing: str | None = Field(description="The writing's own id, or else the middle of the sentence's.")
    date: str | None = Field(description="ISO 8601, in UTC.")
    group: str | None


class Ranking(BaseModel):
    symptom: SymptomName
    method: str
    complete: bool = Field(description="False while indexing is unfinished.")
    coverage: float = Field(description="The share of the corpus that is embedded.")
    provenance: dict[str, Any] = Field(description="The models, judgments and corpus behind it.")
    results: list[Hit]


class Found(BaseModel):
    results: list[Hit]
    warning: str | None = None
    """Set if the model read only the start of the search."""


class Method(BaseModel):
    name: str
    description: str
    hosted: bool = Field(description="Whether it sends text to another service.")
    slow: bool = Field(description="Whether it re-ranks, so that a first call takes seconds or more.")
    available: bool
    lacks: str | None = Field(description="What it needs before it can run.")
