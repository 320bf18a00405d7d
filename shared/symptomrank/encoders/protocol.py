"""What turns texts into vectors, and the facts that make two sets of vectors comparable."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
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
    language: str = ""
    """The corpus's, if the user has named it."""

    @property
    def is_english(self) -> bool:
        return self.language in ("", "en")

    def __str__(self) -> str:
        return " ".join(filter(None, (self.model, self.precision, self.scales)))


class Changes(NamedTuple):
    """What fine-tuning changed in a model."""

    read: Callable[[], Mapping[str, Vectors]]
    """By the names that the weights have in torch."""
    folder: Path | None = None
    """They have learned from the user's text, so what is compiled from them is kept here or nowhere."""


class Reading(NamedTuple):
    """How much of a search an encoder reads."""

    readable: bool
    cut_at: int | None
    """How many word pieces, if not all."""


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """One finite unit vector for each text, whatever else is in the call. Safe from many threads."""

    def query(self, text: str) -> Vectors:
        """A search, after the prefix that the model wants for one."""

    def fits(self, text: str) -> bool:
        """Whether `encode` reads all of it. Quick for a short text."""

    def reading(self, text: str) -> Reading: ...
