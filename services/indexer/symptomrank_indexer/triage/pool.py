"""The sentences that are read but not embedded. Past a fixed size, the least promising are let go."""

import marshal
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from symptomrank.learning.scoring import Traits
from symptomrank.records import Scores, Sentence
from symptomrank_indexer.files import File
from symptomrank_indexer.reading import Batch

POOL_BYTES = 280 * 2**20
_BYTES_A_SENTENCE = 100

Promise = Callable[[csr_array, Traits], Scores]
"""From sentences' features and traits to how likely each is to be a hit."""


def sizes_of(sentences: list[Sentence]) -> NDArray[np.int64]:
    """Roughly the bytes that each takes in the pool, where a text's features weigh five times the text."""
    characters = [6 * len(each.text) + len(each.pre) + len(each.post) for each in sentences]
    return np.array(characters, np.int64) + _BYTES_A_SENTENCE


@dataclass(slots=True)
class _Block:
    """Blocks are thinned one by one, so that the pool is never copied whole."""

    sentences: list[bytes]
    """Marshalled, which halves their size and hides them from the garbage collector."""
    files: list[File]
    features: csr_array
    traits: Traits
    sizes: NDArray[np.int64]

    def keep(self, mask: NDArray[np.bool_]) -> None:
        kept = mask.tolist()
        self.sentences, self.files = list(compress(self.sentences, kept)), list(compress(self.files, kept))
        self.features, self.traits = (
            self.features[mask],
            Traits(self.traits.first_person[mask], self.traits.length[mask]),
        )
        self.sizes = self.sizes[mask]


class Pool:
    def __init__(self) -> None:
        self._blocks: list[_Block] = []

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def add(self, batch: Batch, features: csr_array) -> None:
        traits = Traits.of([each.text for each in batch.sentences])
        packed = [marshal.dumps(tuple(each)) for each in batch.sentences]
        self._blocks.append(_Block(packed, batch.files, features, traits, sizes_of(batch.sentences)))

    def draw(self, count: int, promise: Promise) -> list[tuple[Sentence, File]]:
        """Take out the most promising, best first."""
        blocks = self._blocks
        order = np.argsort(-np.concatenate([promise(each.features, each.traits) for each in blocks]))
        best, rest = order[:count], order[count:]
        starts = np.cumsum([0, *(len(each.sentences) for each in blocks)])
        drawn = list(self._at(best, starts))
        staying = np.zeros(len(order), bool)
        staying[rest] = np.concatenate([each.sizes for each in blocks])[rest].cumsum() <= POOL_BYTES
        for block, mask in zip(blocks, np.split(staying, starts[1:-1]), strict=True):
            block.keep(mask)
        self._blocks = [each for each in blocks if each.sentences]
        return drawn

    def _at(self, rows: NDArray[np.intp], starts: NDArray[np.intp]) -> Iterator[tuple[Sentence, File]]:
        numbers = np.searchsorted(starts, rows, side="right") - 1
        for number, row in zip(numbers.tolist(), (rows - starts[numbers]).tolist(), strict=True):
            block = self._blocks[number]
            yield Sentence._make(marshal.loads(block.sentences[row])), block.files[row]
