"""Rounds of guessing and embedding. What one round embeds teaches the guesses of the next.

Nothing is saved but the sentences. A run that follows a stop picks much the same ones, and finds them stored.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import BACKGROUND_SIZE, CorpusReader
from symptomrank.formats.reading import Options
from symptomrank.learning.recipe import Weights
from symptomrank.learning.scoring import Traits
from symptomrank.limits import RANKING_DEPTH
from symptomrank.pipeline.fits import Fits
from symptomrank.pipeline.request import Snapshot
from symptomrank.records import Scores, Sentence
from symptomrank.text import digest
from symptomrank_indexer.embedding import Embedder
from symptomrank_indexer.files import File
from symptomrank_indexer.ingest import Ingest
from symptomrank_indexer.memory import return_free_memory
from symptomrank_indexer.reading import BATCH_SENTENCES, Batch, batches
from symptomrank_indexer.triage.guesser import Guesser
from symptomrank_indexer.triage.leaders import Leaders
from symptomrank_indexer.triage.pool import Pool, Promise, sizes_of

_STRETCH_BYTES = 120 * 2**20
"""How much enters the pool between two rounds. Ever less of what is read does, so rounds grow rarer."""
_BATCH = BATCH_SENTENCES // 2
"""Small, since the batches that are still on their way can't teach the next round."""
_LESSONS = 30
"""While reading, so many times the root of the number read are embedded. The early ones teach the most."""
_FIRST_ROUND, _GROWTH = 8, 1.25
"""Of the rounds once all is read. The first is so many times the ranking's depth."""
_LEAST_ROUNDS, _LEAST_SHARE = 8, 0.018
_TEXTS_FOR_WORDS = 60_000
_LEAST_DEPTH = 20


class Triage:
    def __init__(
        self,
        corpus: CorpusReader,
        fits: Fits,
        snapshot: Callable[[], Snapshot],
        embedding: Embedding,
        ingest: Ingest,
        embedder: Embedder,
    ) -> None:
        self._corpus, self._fits, self._snapshot, self._embedding = corpus, fits, snapshot, embedding
        self._ingest, self._embedder = ingest, embedder
        self._pool, self._leaders = Pool(), Leaders()
        self._lowest: dict[int, tuple[Sentence, File]] = {}
        self._read, self._share = 0, 0.0

    @property
    def expected(self) -> float:
        """How many sentences the files hold: an estimate until they are read."""
        return self._read / self._share if self._share else self._read

    @staticmethod
    def plan(sentences: float) -> float:
        """About how many of so many sentences it embeds."""
        return min(sentences, 2 * BACKGROUND_SIZE + _lessons(sentences) + sum(_last_rounds(sentences)))

    def take(self, files: Sequence[File], common: Options) -> Iterator[Batch]:
        """Yields each batch once it is stored. The files stay unfinished."""
        # Shuffled, so that what is read so far stands for the rest.
        stream = self._blocks(batches(random.Random(0).sample(files, len(files)), common))
        stretch = list(_stretch(stream, lambda block: sizes_of(block.sentences).sum()))
        yield from self._store_sample()
        if not stretch or not self._corpus.background().sentences:
            return
        self._fit_heads()
        self._guesser = self._new_guesser(stretch)
        self._leaders.add([each.text for each in self._sample.sentences], self._sample.vectors)
        while stretch:
            self._add_to_pool(stretch.pop())
        yield from self._store_and_learn(self._rounds_while_reading(stream))
        # With the whole corpus's sample stored, the heads are those of the finished index.
        yield from self._store_sample()
        self._fit_heads()
        sizes = _last_rounds(self._read)
        yield from self._store_and_learn(batch for size in sizes for batch in self._round(size))

    def _blocks(self, stream: Iterator[Batch]) -> Iterator[Batch]:
        """The same sentences, in fewer and larger batches."""
        block, size = Batch(), 0
        for batch in stream:
            self._read, self._share = self._read + len(batch.sentences), batch.share
            self._note_lowest(batch)
            block.sentences += batch.sentences
            block.files += batch.files
            if (size := size + sizes_of(batch.sentences).sum()) >= _STRETCH_BYTES / 32:
                yield block
                block, size = Batch(), 0
        if block.sentences:
            yield block

    def _note_lowest(self, batch: Batch) -> None:
        lowest = self._lowest
        bound = max(lowest) if len(lowest) == BACKGROUND_SIZE else 2**63
        forgotten = self._corpus.forgotten()
        for sentence, file in zip(batch.sentences, batch.files, strict=True):
            if (point := digest(sentence.id)) < bound and sentence.writer not in forgotten:
                lowest.setdefault(point, (sentence, file))
        for point in sorted(lowest)[BACKGROUND_SIZE:]:
            del lowest[point]

    def _store_sample(self) -> Iterator[Batch]:
        return self._ingest.take(self._batched(list(self._lowest.values())), picked=True)

    def _fit_heads(self) -> None:
        snapshot = self._snapshot()
        self._learned = self._fits.unmoved(snapshot, Weights())
        self._sample = snapshot.background()

    def _new_guesser(self, stretch: list[Batch]) -> Guesser:
        snapshot = self._snapshot()
        texts = [sentence.text for block in stretch for sentence in block.sentences]
        texts = texts[:: 1 + len(texts) // _TEXTS_FOR_WORDS]
        examples = [
            each
            for symptom in snapshot.questionnaire.symptoms
            for each in snapshot.training.examples(symptom)
        ]
        known = [each.text for each in examples]
        guesser = Guesser(texts + known, lambda words: self._embedder.submit(words).result())
        guesser.teach(known, self._embedding.embed(examples))
        return guesser

    def _add_to_pool(self, block: Batch) -> int:
        return self._pool.add(block, self._guesser.features([each.text for each in block.sentences]))

    def _rounds_while_reading(self, stream: Iterator[Batch]) -> Iterator[Batch]:
        behind = 0
        while behind < self._read:
            # Ingest waits for none of two batches, so the whole round is embedded while the next stretch is read.
            half, behind = math.ceil((_lessons(self._read) - _lessons(behind)) / 2), self._read
            yield from self._round(2 * half, half)
            deque(_stretch(stream, self._add_to_pool), 0)

    def _round(self, size: int, batch: int = _BATCH) -> Iterator[Batch]:
        if self._pool:
            # The encoder has every core meanwhile, and more threads would only wait for each other.
            with threadpool_limits(1, "blas"):
                picks = self._pool.draw(size, self._promise())
            return_free_memory()
            yield from self._batched(picks, batch)

    def _promise(self) -> Promise:
        """How near a sentence is guessed to come to the nearest cut-off, in that symptom's own spread."""
        sample, depth = self._sample, max(_LEAST_DEPTH, round(RANKING_DEPTH * self._share))
        learned, cut_offs = self._leaders.standing(self._learned, round(self.expected), depth)
        vectors = np.array([learned.ceiling(place).vector for place in range(len(cut_offs))], np.float32)
        spreads = (sample.vectors @ vectors.T).std(axis=0).clip(min=1e-6)
        guess = self._guesser.fit(vectors, [each.text for each in sample.sentences], sample.vectors)

        def promise(features: csr_array, traits: Traits) -> Scores:
            gaps = (learned.estimate(guess(features), traits) - cut_offs) / spreads
            return np.asarray(gaps.max(axis=1))

        return promise

    def _store_and_learn(self, picks: Iterable[Batch]) -> Iterator[Batch]:
        for batch in self._ingest.take(picks, picked=True):
            if points := self._corpus.points([digest(each.id) for each in batch.sentences], vectors=True):
                texts = [point.payload["text"] for point in points]
                vectors = np.array([point.vector for point in points], np.float32)
                self._guesser.teach(texts, vectors)
                self._leaders.add(texts, vectors)
            yield batch

    @staticmethod
    def _batched(pairs: list[tuple[Sentence, File]], size: int = _BATCH) -> Iterator[Batch]:
        for start in range(0, len(pairs), size):
            part = pairs[start : start + size]
            yield Batch([sentence for sentence, _ in part], [file for _, file in part])


def _lessons(read: float) -> float:
    return _LESSONS * math.sqrt(read)


def _last_rounds(sentences: float) -> list[int]:
    """A very large corpus gets more of them, since more of its sentences come close to being hits."""
    sizes = [_FIRST_ROUND * RANKING_DEPTH]
    while len(sizes) < _LEAST_ROUNDS or sum(sizes) < _LEAST_SHARE * sentences:
        sizes.append(round(_GROWTH * sizes[-1]))
    return sizes


def _stretch(stream: Iterator[Batch], take: Callable[[Batch], int]) -> Iterator[Batch]:
    size = 0
    for block in stream:
        yield block
        if (size := size + take(block)) >= _STRETCH_BYTES:
            return
