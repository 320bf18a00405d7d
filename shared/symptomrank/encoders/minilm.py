"""all-MiniLM-L6-v2 on OpenVINO, in batches of equal length, on all cores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import local

import numpy as np

from symptomrank.encoders import MINILM_DIMENSION
from symptomrank.encoders.batches import equal_length_batches, rounded_length
from symptomrank.encoders.network import PADDING
from symptomrank.encoders.prepared import compiled_model
from symptomrank.encoders.word_pieces import WordPieces
from symptomrank.records import Vectors

BATCH_PIECES = 1536


class MiniLM:
    def __init__(self, precision: str, model_folder: Path | None = None) -> None:
        self._pieces = WordPieces(model_folder)
        self._model = compiled_model(precision, model_folder)
        # Two batches to a core, so that it has work while a thread waits for the GIL.
        self._pool = ThreadPoolExecutor(2 * self._model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))
        self._thread = local()

    def encode(self, texts: Sequence[str]) -> Vectors:
        pieces = self._pieces(texts)
        batches = list(equal_length_batches([len(ids) for ids in pieces], BATCH_PIECES))
        sums = self._pool.map(lambda rows: self._run([pieces[row] for row in rows]), batches)
        vectors = np.empty((len(texts), MINILM_DIMENSION), np.float32)
        for rows, batch in zip(batches, sums, strict=True):
            vectors[rows] = batch
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _run(self, pieces: list[list[int]]) -> Vectors:
        length = rounded_length(len(pieces[0]))
        padded = np.array([ids + [PADDING] * (length - len(ids)) for ids in pieces], np.int32)
        if not hasattr(self._thread, "request"):
            self._thread.request = self._model.create_infer_request()
        request = self._thread.request
        request.start_async([padded])
        request.wait()
        return np.array(request.get_output_tensor().data)
