"""What turns texts into vectors, and the facts that make two sets of vectors comparable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from symptomrank.records import Vectors


@dataclass(frozen=True, slots=True)
class EncoderSpec:
    """Fixed in a data folder before its first vector."""

    model: str
    precision: str
    dimension: int
    scales: str = ""
    """Names the default model's int8 scales. Another's are found on each machine, and imitate fp32 as closely."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.model, self.precision, self.scales)))


class Query(NamedTuple):
    vector: Vectors
    readable: bool
    cut_at: int | None
    """How many word pieces were read, if not all."""


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """One finite unit vector for each text, whatever else is in the call. Safe from many threads."""

    def query(self, text: str) -> Query:
        """A search, after the prefix that the model wants for one."""

    def fits(self, text: str) -> bool:
        """Whether `encode` reads all of it. Quick for a short text."""
