"""What fine-tuning leaves in a data folder: one file for each questionnaire, replaced whole."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from symptomrank.errors import NotReadyError, UnavailableError
from symptomrank.learning.heads import Head
from symptomrank.ledger.corpus import forgotten_writers
from symptomrank.records import Vectors

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from symptomrank.folder import Folder

_TRAIN = "Run `symptomrank learn QRELS PATH --fine-tune`"


@dataclass(frozen=True, slots=True)
class Origin:
    """What a model came from. It is quick to read."""

    id: str
    base_model: str
    second_model: str
    recipe: str
    seed: int
    questionnaire: str
    judgments: str
    """The training set's digest, which later judgments leave behind."""


@dataclass(frozen=True, slots=True, eq=False)
class TunedModel:
    origin: Origin
    weights: Mapping[str, Vectors]
    """Those of the base model that training changed."""
    heads: Sequence[Head]
    """In the questionnaire's order."""
    second_heads: Sequence[Head]
    writers: Sequence[str]
    pairs: Sequence[tuple[int, str]]
    """Each judgment's symptom and sentence id."""


def save(folder: "Folder", model: TunedModel) -> None:
    file = _file(folder)
    arrays: dict[str, Any] = {
        "origin": _text(asdict(model.origin)),
        "writers": _text(model.writers),
        "pairs": _text(model.pairs),
        "heads": _table(model.heads),
        "second_heads": _table(model.second_heads),
        **{f"weights/{name}": value for name, value in model.weights.items()},
    }
    partial = file.with_suffix(".partial")
    try:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with _lock(folder.path):
            with folder.db.read() as connection:
                if not set(model.writers).isdisjoint(forgotten_writers(connection)):
                    raise NotReadyError(
                        f"A writer was forgotten while the model trained on them. {_TRAIN} again."
                    )
            try:
                with partial.open("wb") as stream:
                    np.savez(stream, **arrays)
                    stream.flush()
                    os.fsync(stream.fileno())
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise UnavailableError(f"Can't write {file}: {error.strerror}.") from None


def load(folder: "Folder") -> TunedModel:
    with _opened(_file(folder)) as arrays:
        return TunedModel(
            _origin(folder, arrays),
            {key.removeprefix("weights/"): arrays[key] for key in arrays if key.startswith("weights/")},
            _heads(arrays["heads"]),
            _heads(arrays["second_heads"]),
            _value(arrays["writers"]),
            _pairs(arrays),
        )


def read_origin(folder: "Folder") -> Origin:
    """Raises `NotReadyError`, with what to do, unless the folder has a model that can rank."""
    with _opened(_file(folder)) as arrays:
        return _origin(folder, arrays)


def trained_pairs(folder: "Folder") -> set[tuple[int, str]]:
    """All that may have trained a ranking: a model remembers the judgments that were since withdrawn."""
    pairs = folder.training().pairs()
    try:
        with _opened(_file(folder)) as arrays:
            return pairs.union(_pairs(arrays))
    except NotReadyError:
        return pairs


def drop_if_trained_on(data: Path, writer: str) -> bool:
    """Weights can't unlearn a writer, so a model that saw their text goes. Returns whether one did."""
    if not (data / "tuned").is_dir():
        return False
    with _lock(data):
        files = [*data.glob("tuned/*.npz"), *data.glob("tuned/*.partial")]
        seen = [file for file in files if _may_hold(file, writer)]
        for file in seen:
            file.unlink()
    return bool(seen)


def _may_hold(file: Path, writer: str) -> bool:
    try:
        with _opened(file) as arrays:
            return writer in _value(arrays["writers"])
    except NotReadyError:
        return True


def _origin(folder: "Folder", arrays: Mapping[str, Any]) -> Origin:
    origin = Origin(**_value(arrays["origin"]))
    if origin.questionnaire != folder.questionnaire.digest:
        raise NotReadyError(f"The questionnaire has changed since fine-tuning. {_TRAIN} again.")
    return origin


@contextmanager
def _opened(file: Path) -> Iterator[Mapping[str, Any]]:
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            yield arrays
    except FileNotFoundError:
        raise NotReadyError(f"{_TRAIN} first.") from None
    except (BadZipFile, KeyError, ValueError):
        raise NotReadyError(f"The fine-tuned model is damaged. {_TRAIN} again.") from None


def _file(folder: "Folder") -> Path:
    return folder.path / "tuned" / f"{folder.questionnaire.name}.npz"


def _lock(data: Path) -> "BaseFileLock":
    """A tombstone is committed before its erasure takes this, so no save slips in between the two."""
    from filelock import FileLock

    return FileLock(data / "tuned" / "lock")


def _text(value: object) -> Any:
    return np.array(json.dumps(value).encode())


def _value(array: Any) -> Any:
    return json.loads(array.item())


def _pairs(arrays: Mapping[str, Any]) -> list[tuple[int, str]]:
    return [(symptom, id) for symptom, id in _value(arrays["pairs"])]


def _table(heads: Sequence[Head]) -> Vectors:
    return np.array([[*head.vector, head.bias, head.prior] for head in heads], np.float32)


def _heads(table: Vectors) -> list[Head]:
    return [Head(row[:-2], float(row[-2]), float(row[-1]), 0.0) for row in table]
