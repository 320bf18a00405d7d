"""The JSON of the workbench's routes, read off the library's records."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from symptomrank.judging.counting.figures import Figures, Interval
from symptomrank.judging.passages import Passage
from symptomrank.ledger.uploads import Kind
from symptomrank.ledger.verdicts import Stance
from symptomrank.records import Purpose


class Document(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class SentenceDocument(Document):
    id: str
    text: str
    pre: str
    post: str


class ExampleDocument(Document):
    text: str
    cosine: float


class PassageDocument(SentenceDocument):
    rank: int
    score: float
    first_stage_rank: int
    date: str
    group: str
    kept: dict[str, str] = Field(description="The columns that `index --keep` named.")
    copies: list[str] = Field(description="The ids of later hits with the same text.")
    examples: list[ExampleDocument] = Field(description="The symptom's nearest examples.")

    @classmethod
    def of(cls, passage: Passage, examples: list[tuple[str, float]]) -> "PassageDocument":
        hit = passage.hit
        sentence: dict[str, Any] = hit.sentence._asdict() | {"kept": dict(hit.sentence.kept)}
        return cls(
            **sentence,
            rank=hit.rank,
            score=hit.score,
            first_stage_rank=hit.first_stage_rank,
            copies=[copy.sentence.id for copy in passage.copies],
            examples=[ExampleDocument(text=text, cosine=cosine) for text, cosine in examples],
        )


class PassagesDocument(Document):
    method: str
    hits: int
    passages: int = Field(description="How many different texts the hits have.")
    results: list[PassageDocument]


class QueueDocument(Document):
    sentences: list[SentenceDocument]
    remaining: int
    missing: int = Field(description="Pooled ids that are not in the index.")


class VerdictDocument(Document):
    model_config = ConfigDict(extra="forbid")  # A misspelt purpose must not train.

    assessor: str
    symptom: int | str
    id: str
    relevant: bool
    purpose: Purpose = "train"
    stance: Stance | None = Field(None, description="What a relevant sentence says of the symptom.")


class DisagreementDocument(Document):
    system: str
    rank: int
    other_rank: int | None
    id: str
    sentence: SentenceDocument | None
    relevant: bool | None
    taught: bool = Field(description="Whether it was judged for training.")


class UploadDocument(Document):
    kind: Kind
    name: str
    symptoms: int
    rows: int
    dropped: int = Field(description="The rows of forgotten writers, which were not kept.")
    notice: str | None = None


class SampleDocument(Document):
    number: int
    symptom: int
    filter: dict[str, Any]
    method: str
    seed: int
    drawn: str = Field(description="The day, in UTC.")
    sizes: list[int] = Field(description="Of the strata, from the top.")
    kept: list[int] = Field(description="How many of each were drawn.")
    provenance: dict[str, Any] = Field(description="Of the ranking that it was drawn from.")


class EstimateDocument(Document):
    symptom: int
    filter: str
    total: Figures
    top: Figures
    tail: Figures
    top_ranks: int = Field(description="The top is the sample's ranking down to this rank.")
    model_free: Interval | None = Field(description="The relevant total, with no model of the tail.")
    width_after_100_more: float | None = Field(description="The likely width of `total.relevant` then.")
    by: str | None
    groups: dict[str, Figures]
    withheld_groups: int = Field(description="How many are too small for a row of their own.")
    sample: SampleDocument
    warnings: list[str]
