"""The default model's two files: from the user's own folder, from the cache, or else downloaded."""

import os
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from symptomrank.encoders import MINILM
from symptomrank.errors import InputError, UnavailableError

TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
_WEIGHTS_DIGEST = "83aaebc5c36d0ebf"
_BY_HAND = f"set SYMPTOMRANK_MODEL_FOLDER to a folder with the {WEIGHTS} and {TOKENIZER} of {MINILM}"


def model_file(name: str, folder: Path | None) -> Path:
    if folder is not None:
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}: {_BY_HAND}.")
        return folder / name
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MINILM, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(MINILM, name))
    except Exception as error:  # The hub's errors, its HTTP client's and the disk's share no other class.
        raise UnavailableError(
            f"The model is not in the cache, and can't be downloaded ({type(error).__name__}). "
            f"Connect to the network once, or {_BY_HAND}."
        ) from error


def wrong_file(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, or is another model's. Delete it to download it again, or {_BY_HAND}."
    )


def read_weights(folder: Path | None) -> dict[str, NDArray[np.float32]]:
    """Other weights are refused: their vectors would be mixed, unnoticed, with those in an index."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    path = model_file(WEIGHTS, folder)
    try:
        weights = load_file(path)
    except (SafetensorError, OSError, TypeError) as error:
        raise wrong_file(path) from error
    digest = sha256()
    for name in sorted(weights):
        if name.endswith((".weight", ".bias")) and not name.startswith("pooler."):
            digest.update(weights[name].data)
    if not digest.hexdigest().startswith(_WEIGHTS_DIGEST):
        raise wrong_file(path)
    return weights
