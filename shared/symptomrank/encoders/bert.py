"""A model of the BERT family on OpenVINO, in batches of equal length, on all cores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import local
from unicodedata import normalize

import numpy as np

from symptomrank.encoders.batches import equal_length_batches, rounded_length
from symptomrank.encoders.model import Model
from symptomrank.encoders.network import padded
from symptomrank.encoders.prepared import compiled_model
from symptomrank.encoders.protocol import Reading
from symptomrank.encoders.word_pieces import WordPieces, is_readable
from symptomrank.records import Vectors

BATCH_PIECES = 1536


class BertEncoder:
    def __init__(self, model: Model, precision: str, max_pieces: int | None = None) -> None:
        self._model = model
        self._pieces = WordPieces(model, max_pieces)
        self._compiled = compiled_model(model, precision)
        # Two batches to a core, so that it has work while a thread waits for the GIL.
        self._pool = ThreadPoolExecutor(2 * self._compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))
        self._thread = local()

    def encode(self, texts: Sequence[str]) -> Vectors:
        return self._encode([self._model.prefix + text for text in texts])

    def query(self, text: str) -> Vectors:
        return self._encode([self._model.query_prefix + text]).ravel()

    def reading(self, text: str) -> Reading:
        tokenizer, most = self._pieces.tokenizer, self._pieces.most
        cut = len(tokenizer.encode(self._model.query_prefix + text)) > most
        return Reading(is_readable(tokenizer, text), most if cut else None)

    def fits(self, text: str) -> bool:
        whole, pieces = self._model.prefix + text, self._pieces
        # A piece has a character or more, but for the marks at the two ends and one that opens a word.
        return (
            len(normalize("NFKD", whole)) + 3 <= pieces.most
            or len(pieces.tokenizer.encode(whole)) <= pieces.most
        )

    def _encode(self, texts: Sequence[str]) -> Vectors:
        pieces = self._pieces(texts)
        batches = list(equal_length_batches([len(ids) for ids in pieces], BATCH_PIECES))
        pooled = self._pool.map(lambda rows: self._run([pieces[row] for row in rows]), batches)
        vectors = np.empty((len(texts), self._model.width), np.float32)
        for rows, batch in zip(batches, pooled, strict=True):
            vectors[rows] = batch
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _run(self, pieces: list[list[int]]) -> Vectors:
        length = min(rounded_length(len(pieces[0])), self._model.max_pieces)
        if not hasattr(self._thread, "request"):
            self._thread.request = self._compiled.create_infer_request()
        request = self._thread.request
        request.start_async([padded(pieces, length)])
        request.wait()
        return np.array(request.get_output_tensor().data)
