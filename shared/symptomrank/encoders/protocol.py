"""What turns texts into vectors, and the facts that make two sets of vectors comparable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from symptomrank.records import Vectors


@dataclass(frozen=True, slots=True)
class EncoderSpec:
    """Fixed in a data folder before its first vector."""

    model: str
    precision: str
    dimension: int
    scales: str = ""
    """Names the int8 scales."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.model, self.precision, self.scales)))


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """One finite unit vector for each text, whatever else is in the call. Safe from many threads."""
