"""All that a ranking is a function of. It is taken once, at the start."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from symptomrank.errors import InputError
from symptomrank.filters import EVERYTHING, Filter
from symptomrank.limits import RANKING_DEPTH
from symptomrank.records import Symptom

if TYPE_CHECKING:
    from symptomrank.corpus.reader import Sample
    from symptomrank.learning.tuned_model import TunedModel
    from symptomrank.ledger.corpus import Corpus
    from symptomrank.questionnaires import Questionnaire
    from symptomrank.records import Training

Limit = int | Literal["all"]
ALL = 2**62


def depth_of(limit: Limit) -> int:
    if limit == "all":
        return ALL
    if not hasattr(limit, "__index__") or limit < 1:
        raise InputError("The limit must be a whole number from 1 up, or all.")
    return min(int(limit), ALL)


def kept_depth(depth: int) -> int:
    """Rounded up, so that one list serves many pages."""
    return min(ALL, RANKING_DEPTH << ((depth - 1) // RANKING_DEPTH).bit_length())


@dataclass(frozen=True, slots=True)
class Request:
    symptoms: tuple[Symptom, ...]
    """Several at once, since the store scores a batch of queries in one pass."""
    depth: int
    exact: bool = False
    filter: Filter = EVERYTHING
    """Chooses a first stage's candidates, and changes no score."""


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    """The functions are slow, so they read at their first call, and give the same from then on."""

    corpus: "Corpus"
    training: "Training"
    questionnaire: "Questionnaire"
    forgotten: set[str]
    preprocessed: bool
    background: Callable[[], "Sample"]
    tuned: Callable[[], "TunedModel"]
    """Raises `NotReadyError`, with what to do, if there is no fine-tuned model that can rank."""
    untuned: Callable[[], str | None]
    """Why the folder has no such model, if it has none."""
