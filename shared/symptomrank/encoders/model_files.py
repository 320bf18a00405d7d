"""The default model's two files: from the user's own folder, from the cache, or else downloaded."""

from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from symptomrank.encoders import MINILM
from symptomrank.encoders.hub import TOKENIZER, WEIGHTS, hub_file
from symptomrank.errors import InputError, SymptomRankError, UnavailableError

_WEIGHTS_DIGEST = "83aaebc5c36d0ebf"
_BY_HAND = f"set SYMPTOMRANK_MODEL_FOLDER to a folder with the {WEIGHTS} and {TOKENIZER} of {MINILM}"


def model_file(name: str, folder: Path | None) -> Path:
    if folder is not None:
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}: {_BY_HAND}.")
        return folder / name
    try:
        path = hub_file(MINILM, name)
    except SymptomRankError:
        path = None
    if path is None:
        raise UnavailableError(
            f"The model is not in the cache, and can't be downloaded. Connect to the network once, or {_BY_HAND}."
        )
    return path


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
