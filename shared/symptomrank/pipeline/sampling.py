"""A uniform sample in the order of the learned score. It stands for a list that would take too long to make."""

import random
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

import numpy as np

from symptomrank.corpus.payloads import sentence_of
from symptomrank.filters import Filter
from symptomrank.learning.recipe import Weights
from symptomrank.learning.scoring import Traits
from symptomrank.pipeline.context import Context
from symptomrank.records import Sentence, Symptom
from symptomrank.store.protocol import Store

_PAGE = 10_000


class Rest(NamedTuple):
    sentences: list[Sentence]
    """Best first."""
    size: int
    """How many they stand for."""


class Sampler:
    def __init__(self, context: Callable[[], Context], store: Store) -> None:
        self._context, self._store = context, store

    def rest(self, symptom: Symptom, filter: Filter, top: Set[str], most: int, seed: int) -> Rest:
        """Of the sentences that pass the filter, less the ids in `top`, which all do."""
        context = self._context()
        learned = context.fits.learned(context.snapshot, Weights(), exact=False)
        place = context.snapshot.questionnaire.symptoms.index(symptom)
        sentences: list[Sentence] = []
        scores: list[float] = []
        for page in self._pages(filter, seed):
            found = [each for each in context.corpus.points(page, True) if each.payload["id"] not in top]
            if points := found[: most - len(sentences)]:
                vectors = np.array([each.vector for each in points], np.float32)
                traits = Traits.of([each.payload["text"] for each in points])
                scores += learned.scores(vectors, traits)[:, place].tolist()
                sentences += [sentence_of(each.payload) for each in points]
            if len(sentences) == most:
                break
        size = (
            max(most, self._store.matching(filter) - len(top)) if len(sentences) == most else len(sentences)
        )
        order = sorted(range(len(scores)), key=lambda row: (-scores[row], sentences[row].id))
        return Rest([sentences[row] for row in order], size)

    def _pages(self, filter: Filter, seed: int) -> Iterator[list[int]]:
        """Point ids are hashes, so any stretch of them is a uniform sample. It goes round from a random one."""
        first = random.Random(seed).getrandbits(63)
        for start, end in (first, 2**63), (0, first):
            while page := [p.id for p in self._store.scroll("sentences", start, _PAGE, filter) if p.id < end]:
                yield page
                start = page[-1] + 1
