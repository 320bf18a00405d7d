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

    sentences: NDArray[np.object_]
    """Marshalled, which halves their size. The garbage collector goes through lists, and not through arrays."""
    files: NDArray[np.object_]
    features: csr_array
    traits: Traits
    sizes: NDArray[np.int64]

    def keep(self, mask: NDArray[np.bool_]) -> None:
        self.sentences, self.files, self.sizes = self.sentences[mask], self.files[mask], self.sizes[mask]
        self.features, self.traits = self.features[mask], self.traits.where(mask)


class Pool:
    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._entry: tuple[Promise, float] | None = None
        """The last draw's measure, and the best that it let go."""

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def add(self, batch: Batch, features: csr_array) -> int:
        """Returns the bytes taken. A full pool turns away what it would let go, whatever its traits are."""
        sentences, files = batch.sentences, np.fromiter(batch.files, np.object_)
        if self._entry:
            promise, least = self._entry
            mask = promise(features, Traits.best(len(sentences))) > least
            sentences, files, features = list(compress(sentences, mask.tolist())), files[mask], features[mask]
        traits, sizes = Traits.of([each.text for each in sentences]), sizes_of(sentences)
        packed = np.array([marshal.dumps(tuple(each)) for each in sentences], np.object_)
        self._blocks.append(_Block(packed, files, features, traits, sizes))
        return int(sizes.sum())

    def draw(self, count: int, promise: Promise) -> list[tuple[Sentence, File]]:
        """Take out the most promising, best first."""
        blocks = self._blocks
        promises = np.concatenate([promise(each.features, each.traits) for each in blocks])
        order = np.argsort(-promises)
        best, rest = order[:count], order[count:]
        starts = np.cumsum([0, *(len(each.sentences) for each in blocks)])
        drawn = list(self._at(best, starts))
        staying = np.zeros(len(order), bool)
        staying[rest] = np.concatenate([each.sizes for each in blocks])[rest].cumsum() <= POOL_BYTES
        if len(leaving := rest[~staying[rest]]):
            self._entry = promise, promises[leaving[0]]
        for block, mask in zip(blocks, np.split(staying, starts[1:-1]), strict=True):
            block.keep(mask)
        self._blocks = [each for each in blocks if len(each.sentences)]
        return drawn

    def _at(self, rows: NDArray[np.intp], starts: NDArray[np.intp]) -> Iterator[tuple[Sentence, File]]:
        numbers = np.searchsorted(starts, rows, side="right") - 1
        for number, row in zip(numbers.tolist(), (rows - starts[numbers]).tolist(), strict=True):
            block = self._blocks[number]
            yield Sentence._make(marshal.loads(block.sentences[row])), block.files[row]
