"""Vectors that are computed in the background, and never twice for a text that was seen lately."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.records import Vectors

_REMEMBERED = 65_536


class Embedder(Protocol):
    width: int
    """How many batches keep it busy."""

    def prepare(self) -> None:
        """Texts are about to come. It does not wait."""

    def submit(self, texts: list[str]) -> Future[Vectors]: ...

    def close(self) -> None: ...


class LocalEmbedder:
    # The encoder uses every core. A second batch fills the gaps while one is tokenized or stored.
    width = 2

    def __init__(self, embedding: Embedding) -> None:
        self._embedding = embedding
        self._threads = ThreadPoolExecutor(self.width)

    def prepare(self) -> None:
        self._threads.submit(lambda: self._embedding.encoder)

    def submit(self, texts: list[str]) -> Future[Vectors]:
        return self._threads.submit(lambda: self._embedding.encoder.encode(texts))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


Promises = dict[str, tuple[Future[Vectors], int]]
"""For each text, the batch that will hold its vector, and the row."""


class RecentVectors:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        # By the hash, so that long texts are not kept.
        self._recent: dict[tuple[int, int], tuple[Future[Vectors], int]] = {}
        self._batches: deque[list[tuple[int, int]]] = deque()

    def order(self, texts: Iterable[str], known: Mapping[str, Vectors] | None = None) -> Promises:
        """The texts in `known` are not embedded."""
        keys = {text: (hash(text), len(text)) for text in texts if not known or text not in known}
        if new := [text for text, key in keys.items() if key not in self._recent]:
            future = self._embedder.submit(new)
            self._recent.update((keys[text], (future, row)) for row, text in enumerate(new))
            self._batches.append([keys[text] for text in new])
        promises = {text: self._recent[key] for text, key in keys.items()}
        if known:
            done: Future[Vectors] = Future()
            done.set_result(np.array(list(known.values()), np.float32))
            promises |= {text: (done, row) for row, text in enumerate(known)}
        while len(self._recent) > _REMEMBERED:
            for key in self._batches.popleft():
                del self._recent[key]
        return promises

    def collect(self, texts: Sequence[str], promises: Promises) -> Vectors:
        promises = promises | self.order(text for text in texts if text not in promises)
        done = {future: future.result() for future in {promises[text][0] for text in texts}}
        return np.array([done[future][row] for future, row in map(promises.__getitem__, texts)])
