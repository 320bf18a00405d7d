"""all-MiniLM-L6-v2 on OpenVINO, in batches of equal length, on all cores."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import local

import numpy as np

from symptomrank.encoders.model_files import model_file
from symptomrank.encoders.runtime import openvino
from symptomrank.encoders.word_pieces import WordPieces
from symptomrank.records import Vectors

BATCH_PIECES = 1024


def fastest_precision() -> str:
    return "bf16" if "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "fp32"


class MiniLM:
    def __init__(self, precision: str, model_folder: Path | None) -> None:
        self._pieces = WordPieces(model_folder)
        self._model = openvino.Core().compile_model(
            model_file("onnx/model.onnx", model_folder),
            "CPU",
            {
                "PERFORMANCE_HINT": "THROUGHPUT",
                "INFERENCE_PRECISION_HINT": "f32" if precision == "fp32" else "bf16",
            },
        )
        self._pool = ThreadPoolExecutor(self._model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))
        self._thread = local()

    def encode(self, texts: Sequence[str]) -> Vectors:
        pieces = self._pieces(texts)
        by_length = defaultdict(list)
        for row, ids in enumerate(pieces):
            by_length[len(ids)].append(row)
        batches = [
            rows[start : start + BATCH_PIECES // length]
            for length, rows in by_length.items()
            for start in range(0, len(rows), BATCH_PIECES // length)
        ]
        vectors = np.empty((len(texts), 384), np.float32)
        inputs = (np.array([pieces[row] for row in rows]) for rows in batches)
        for rows, sums in zip(batches, self._pool.map(self._run, inputs), strict=True):
            vectors[rows] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors

    def _run(self, ids: np.ndarray) -> np.ndarray:
        if not hasattr(self._thread, "request"):
            self._thread.request = self._model.create_infer_request()
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._thread.request.infer(inputs)[0].sum(axis=1)
