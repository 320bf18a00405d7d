"""Any sentence-transformers model, on a GPU when there is one. It needs the `torch` extra."""

import os
import shutil
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from symptomrank.encoders import hub
from symptomrank.encoders.batches import padded_batches
from symptomrank.encoders.model import query_prefix
from symptomrank.encoders.protocol import Changes, Reading
from symptomrank.errors import InputError, NotReadyError
from symptomrank.records import Vectors

_TYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 16_384


def torch_missing() -> str | None:
    """What to install, if anything. It imports nothing."""
    if find_spec("torch") and find_spec("sentence_transformers"):
        return None
    return "It needs torch. In symptomrank's source folder, run: pip install '.[torch]'"


@cache
def has_gpu() -> bool:
    """Tried, since torch also lists a card that its build has no kernels for.

    Importing torch takes seconds, so it is asked only where NVIDIA's driver is installed.
    """
    if not shutil.which("nvidia-smi") or torch_missing():
        return False
    import torch

    with warnings.catch_warnings(action="ignore"), suppress(RuntimeError, AssertionError):
        if torch.cuda.is_available():
            ones = torch.ones(8, 8, dtype=torch.float16, device="cuda")
            return bool((ones @ ones).sum().item() == 8**3)
    return False


def load_model(name: str, kind: str = "SentenceTransformer", **options: Any) -> Any:
    """A `SentenceTransformer` or a `CrossEncoder`, by name or folder. A cached one costs no network call."""
    if missing := torch_missing():
        raise NotReadyError(f"{name} can't run yet. {missing}")
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or a cached .bin model would call the hub
    import sentence_transformers
    import torch
    import transformers

    if has_gpu():
        options["device"] = "cuda"
    else:  # Left to choose, sentence-transformers would take a card that can't run.
        options["device"] = "mps" if torch.backends.mps.is_available() else "cpu"
    transformers.logging.disable_progress_bar()
    load = getattr(sentence_transformers, kind)
    cached = True
    if not Path(name).is_absolute() and not Path(name).exists():
        if name.lower() not in sentence_transformers.util.ORIGINAL_TRANSFORMER_MODELS:
            name = hub.hub_name(name, load.default_huggingface_organization)
        cached = hub.fetch_description(name, pooled=kind == "SentenceTransformer")
        options["revision"] = hub.cached_revision(name)
        if os.environ.get("SENTENCE_TRANSFORMERS_HOME"):  # It would look nowhere else.
            options["cache_folder"] = str(hub.cache_folder(name))
    if cached:
        with suppress(OSError, ValueError):
            return load(name, local_files_only=True, **options)
    try:
        return load(name, **options)
    except (OSError, ValueError) as error:
        raise hub.not_given(name, error) from error


class SentenceTransformerEncoder:
    def __init__(
        self,
        model: str,
        precision: str = "fp32",
        max_pieces: int | None = None,
        changes: Changes | None = None,
    ) -> None:
        # On a CPU, torch is slow in fp16.
        dtype = _TYPES["fp32" if precision == "fp16" and not has_gpu() else precision]
        self.model = load_model(model, model_kwargs={"dtype": dtype})
        if max_pieces:
            self.model.max_seq_length = min(max_pieces, self.model.max_seq_length)
        for name, value in (changes.read() if changes else {}).items():
            weights = self.model.get_parameter(name).data
            weights.copy_(weights.new_tensor(value))
        self._query_prefix = query_prefix(model, self.model.prompts) or None
        self.dimension: int = self.model.get_embedding_dimension()
        self._batch_tokens = _GPU_BATCH_TOKENS if self.model.device.type == "cuda" else _CPU_BATCH_TOKENS
        self._running = Lock()  # Each call sets the tokenizer's padding, which another may be using.

    def encode(self, texts: Sequence[str]) -> Vectors:
        return self._encode(texts, None)

    def query(self, text: str) -> Vectors:
        return self._encode([text], self._query_prefix).ravel()

    def reading(self, text: str) -> Reading:
        from symptomrank.encoders.word_pieces import is_readable

        tokenizer, most = self.model.tokenizer, self.model.max_seq_length
        with self._running:
            readable = is_readable(getattr(tokenizer, "backend_tokenizer", tokenizer), text)
        return Reading(readable, None if self.fits(text) else most)

    def fits(self, text: str) -> bool:
        tokenizer, most = self.model.tokenizer, self.model.max_seq_length
        if not callable(tokenizer) or len(text.encode()) + 3 <= most:
            return True
        with self._running:
            return bool(len(tokenizer(text, verbose=False)["input_ids"]) <= most)

    def _encode(self, texts: Sequence[str], prompt: str | None) -> Vectors:
        vectors = np.empty((len(texts), self.dimension), np.float32)
        if not texts:
            return vectors
        with self._running:
            for rows in padded_batches(self._lengths(texts), self._batch_tokens):
                batch = [texts[row] for row in rows]
                vectors[rows] = self.model.encode(
                    batch, prompt=prompt, batch_size=len(batch), show_progress_bar=False
                )
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not np.isfinite(norms).all():
            raise InputError("The model overflows in this precision. Index into a new data folder, in fp32.")
        vectors /= np.maximum(norms, 1e-12)
        return vectors

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        tokenizer = self.model.tokenizer
        if not callable(tokenizer):  # A model of static embeddings, which pads nothing.
            return [1] * len(texts)
        cut = tokenizer(list(texts), truncation=True, max_length=self.model.max_seq_length)
        return [len(ids) for ids in cut["input_ids"]]
