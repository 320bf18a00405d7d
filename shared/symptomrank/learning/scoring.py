"""From the heads' logits to the learned score. Each array has a row for a text and a column for a symptom."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symptomrank.language.first_person import is_first_person
from symptomrank.learning import recipe
from symptomrank.learning.recipe import Weights
from symptomrank.records import Head, Scores, Vectors

Mask = NDArray[np.bool_]

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u3040-\u30ff\u3400-\u9fff]")


class Traits(NamedTuple):
    """What a score takes from a text, beside its vector."""

    first_person: Mask
    length: Scores

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Traits":
        return cls(first_persons(texts), lengths(texts))

    @classmethod
    def best(cls, count: int) -> "Traits":
        """Those that give a text its highest score."""
        return cls(np.ones(count, bool), np.full(count, recipe.LONGEST))

    def where(self, mask: Mask) -> "Traits":
        return Traits(self.first_person[mask], self.length[mask])


def first_persons(texts: Iterable[str]) -> Mask:
    return np.array([is_first_person(text) for text in texts], bool)


def lengths(texts: Sequence[str]) -> Scores:
    """Assessors reject fragments that could be about anything. In a script with no spaces, a word is 2 letters."""
    words = [
        max(1, len(text.split(maxsplit=13)) + len(_UNSPACED.findall(text, 0, 100)) // 2) for text in texts
    ]
    return np.minimum(np.log(words), recipe.LONGEST)


def logits(heads: Sequence[Head], products: Scores, first_person: Mask) -> Scores:
    """`products` are the dot products with the heads' vectors."""
    priors = np.outer(first_person, [head.prior for head in heads])
    return np.asarray(products + [head.bias for head in heads] + priors)


def matrix(heads: Sequence[Head]) -> Scores:
    """In double precision, so that equal rows get equal scores once those are rounded."""
    return np.array([head.vector for head in heads], np.float64).T


def with_rivals(logits: Scores, weight: float | Scores) -> Scores:
    """A text loses by how much better it fits another symptom. So one that tells of two loses little in either."""
    return np.asarray(logits - weight * (logits.max(axis=1, keepdims=True) - logits))


def mixed(written: Scores, judged: Scores, length: Scores, has_judgments: Mask, weights: Weights) -> Vectors:
    """A symptom with no judgments has the first score alone."""
    both = (
        judged + weights.written * recipe.WRITTEN * written + weights.length * recipe.LENGTH * length[:, None]
    )
    return np.where(has_judgments, both, written).astype(np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Panel:
    """A head for each symptom, and how much its rivals count."""

    heads: Sequence[Head]
    rivals: float

    def scores(self, vectors: Vectors, first_person: Mask) -> Scores:
        return with_rivals(logits(self.heads, vectors @ matrix(self.heads), first_person), self.rivals)


@dataclass(frozen=True, slots=True, eq=False)
class Learned:
    written: Panel
    """Fitted on the questionnaire's sentences alone."""
    judged: Panel
    has_judgments: Mask
    weights: Weights

    @classmethod
    def of(cls, panel: Panel) -> "Learned":
        return cls(panel, panel, np.zeros(len(panel.heads), bool), Weights())

    def scores(self, vectors: Vectors, traits: Traits) -> Vectors:
        written = self.written.scores(vectors, traits.first_person)
        judged = self.judged.scores(vectors, traits.first_person) if self.has_judgments.any() else written
        return mixed(written, judged, traits.length, self.has_judgments, self.weights)

    def ceiling(self, place: int) -> Head:
        """A linear head that no text outscores: rivals only take away, and length adds only so much."""
        written, judged = self.written.heads[place], self.judged.heads[place]
        if not self.has_judgments[place]:
            return written
        share, length = self.weights.written * recipe.WRITTEN, self.weights.length * recipe.LENGTH
        return Head(
            (judged.vector + share * written.vector).astype(np.float32),
            judged.bias + share * written.bias + length * recipe.LONGEST,
            judged.prior + share * written.prior,
        )

    def estimate(self, products: Scores, traits: Traits) -> Scores:
        """From the dot products with the ceilings alone. It is exact where the two panels agree on the rival."""
        share = self.weights.written * recipe.WRITTEN * self.has_judgments
        length = self.weights.length * recipe.LENGTH * self.has_judgments
        rivals = np.where(
            self.has_judgments, self.judged.rivals + share * self.written.rivals, self.written.rivals
        )
        ceilings = [self.ceiling(place) for place in range(len(share))]
        mean = (logits(ceilings, products, traits.first_person) - length * recipe.LONGEST) / (1 + share)
        return np.asarray(
            (1 + share) * with_rivals(mean, rivals / (1 + share)) + np.outer(traits.length, length)
        )
