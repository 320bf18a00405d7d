"""Any sentence-transformers model, on a GPU when there is one. It needs the `torch` extra."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np

from symptomrank.errors import NotReadyError, UnavailableError
from symptomrank.records import Vectors

_TYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}


def torch_missing() -> str | None:
    """What to install, if anything. It imports nothing."""
    if find_spec("torch") and find_spec("sentence_transformers"):
        return None
    return "Install torch and sentence-transformers: pip install 'symptomrank[torch]'."


def load_model(name: str, kind: str = "SentenceTransformer", **options: Any) -> Any:
    """A `SentenceTransformer` or a `CrossEncoder`, by name or folder. A cached one costs no network call."""
    if missing := torch_missing():
        raise NotReadyError(f"{name} can't run yet. {missing}")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import sentence_transformers
    import transformers

    transformers.logging.disable_progress_bar()
    load: Callable[..., Any] = getattr(sentence_transformers, kind)
    try:
        return load(name, local_files_only=True, **options)
    except (OSError, ValueError):
        pass
    try:
        return load(name, **options)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"The model {name} can't be loaded ({type(error).__name__}). "
            "Check its name and the network, or give the folder that holds it."
        ) from error


class SentenceTransformerEncoder:
    def __init__(self, model: str, precision: str = "fp32") -> None:
        self.model = load_model(model, model_kwargs={"dtype": _TYPES[precision]})
        self.dimension: int = self.model.get_embedding_dimension()
        self._running = Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self._running:
            vectors = self.model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32).reshape(-1, self.dimension)
