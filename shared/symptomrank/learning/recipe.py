"""The weights of the learned score's parts. They were measured on real judgments, and not tuned on practice."""

import math
from dataclasses import astuple, dataclass

from symptomrank.errors import InputError

RECIPE = "logistic-6"
"""Names these weights and the maths of `heads` and `scoring`. Change it with them, so that fits are made again."""

PRIOR = 2.0
FEEDBACK = 10.0
RIVALS_WRITTEN, RIVALS_JUDGED, RIVALS_TUNED = 1.0, 0.5, 0.3
WRITTEN = 0.3
LENGTH, LONGEST = 0.5, 2.5


@dataclass(frozen=True)
class Weights:
    """Each multiplies the usual weight of a part, so 0 turns that part off."""

    prior: float = 1.0
    feedback: float = 1.0
    rivals: float = 1.0
    written: float = 1.0
    length: float = 1.0

    def __post_init__(self) -> None:
        if not all(0 <= weight < math.inf for weight in astuple(self)):
            raise InputError("The weight of a part must be a finite number, 0 or more.")

    def changed(self) -> list[str]:
        return [f"{name}={weight:g}" for name, weight in vars(self).items() if weight != 1]
