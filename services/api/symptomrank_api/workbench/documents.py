"""The JSON of the workbench's routes, read off the library's records."""

from pydantic import BaseModel, ConfigDict, Field

from symptomrank.judging.passages import Passage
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
    copies: list[str] = Field(description="The ids of later hits with the same text.")
    examples: list[ExampleDocument] = Field(description="The symptom's nearest examples.")

    @classmethod
    def of(cls, passage: Passage, examples: list[tuple[str, float]]) -> "PassageDocument":
        hit = passage.hit
        return cls(
            **hit.sentence._asdict(),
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


class DisagreementDocument(Document):
    system: str
    rank: int
    other_rank: int | None
    id: str
    sentence: SentenceDocument | None
    relevant: bool | None
