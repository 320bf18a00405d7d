"""all-MiniLM-L6-v2. It needs only two files: from the user's own folder, from the cache, or else downloaded."""

from functools import partial
from hashlib import sha256
from pathlib import Path

from symptomrank.encoders.hub import MINILM, MINILM_DIMENSION, TOKENIZER, WEIGHTS, hub_file
from symptomrank.encoders.model import Array, Model, damaged, read_weights
from symptomrank.errors import InputError, SymptomRankError, UnavailableError

SCALES_FILE = Path(__file__).with_name("scales.npz")
"""Made from 3,000 sentences. Indexes name it by its hash, so it stays as it is."""

_WEIGHTS_DIGEST = "83aaebc5c36d0ebf"
_BY_HAND = f"set SYMPTOMRANK_MODEL_FOLDER to a folder with the {WEIGHTS} and {TOKENIZER} of {MINILM}"


def default_model(folder: Path | None = None) -> Model:
    return Model(
        MINILM,
        model_file(TOKENIZER, folder),
        partial(checked_weights, folder),
        _WEIGHTS_DIGEST,
        layers=6,
        heads=12,
        width=MINILM_DIMENSION,
        vocabulary=30522,
        max_pieces=256,
        ranges=SCALES_FILE,
    )


def scales_name() -> str:
    return sha256(SCALES_FILE.read_bytes()).hexdigest()[:8]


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


def checked_weights(folder: Path | None) -> dict[str, Array]:
    """Other weights are refused: their vectors would be mixed, unnoticed, with those in an index."""
    path, digest = model_file(WEIGHTS, folder), sha256()
    weights = read_weights(path)
    for name in sorted(weights):
        digest.update(weights[name].data)
    if not digest.hexdigest().startswith(_WEIGHTS_DIGEST):
        raise damaged(path)
    return weights
