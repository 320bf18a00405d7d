"""What fine-tuning leaves in a data folder: one file for each questionnaire, replaced whole."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from symptomrank.errors import NotReadyError, UnavailableError
from symptomrank.records import Head, Pairs, Vectors

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from symptomrank.questionnaires import Questionnaire

_TRAIN = "Run `symptomrank learn QRELS PATH --fine-tune`"


@dataclass(frozen=True, slots=True)
class Origin:
    """What a model came from. It is quick to read."""

    id: str
    base_model: str
    recipe: str
    seed: int
    questionnaire: str
    judgments: str
    """The training set's digest, which later judgments leave behind."""

    def facts(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(self).items()}


@dataclass(frozen=True, slots=True, eq=False)
class TunedModel:
    origin: Origin
    weights: Callable[[], Mapping[str, Vectors]]
    """Reads those of the base model that training changed."""
    heads: Sequence[Head]
    """In the questionnaire's order."""
    writers: Sequence[str]
    pairs: Pairs
    """It remembers the judgments that were since withdrawn."""
    prepared: Path | None = None
    """Where it is kept once it is compiled. Only `save` makes that folder."""


class TunedModels:
    def __init__(self, data: Path) -> None:
        self._folder = data / "tuned"
        self._loaded: tuple[object, TunedModel] | None = None

    def save(self, questionnaire: str, model: TunedModel, forgotten: Callable[[], set[str]]) -> None:
        file = self._folder / f"{questionnaire}.npz"
        arrays: dict[str, Any] = {
            "origin": _text(asdict(model.origin)),
            "writers": _text(model.writers),
            "pairs": _text(sorted(model.pairs)),
            "heads": _table(model.heads),
            **{f"weights/{name}": value for name, value in model.weights().items()},
        }
        partial = file.with_suffix(".partial")
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with self._lock():
                if not forgotten().isdisjoint(model.writers):
                    raise NotReadyError(
                        f"A writer was forgotten while the model trained on them. {_TRAIN} again."
                    )
                try:
                    with partial.open("wb") as stream:
                        np.savez(stream, **arrays)
                        stream.flush()
                        os.fsync(stream.fileno())
                    partial.replace(file)
                    shutil.rmtree(file.with_suffix(".prepared"), ignore_errors=True)
                    _prepared(file, model.origin).mkdir(parents=True)
                finally:
                    partial.unlink(missing_ok=True)
        except OSError as error:
            raise UnavailableError(f"Can't write {file}: {error.strerror}.") from None

    def load(self, questionnaire: "Questionnaire") -> TunedModel:
        """Quick while the file stays as it is. Raises `NotReadyError` unless there is a model that can rank."""
        file, loaded = self._folder / f"{questionnaire.name}.npz", self._loaded
        try:
            stat = file.stat()
        except FileNotFoundError:
            raise NotReadyError(f"{_TRAIN} first.") from None
        state = stat.st_ino, stat.st_size, stat.st_mtime_ns, questionnaire.digest
        if loaded is None or loaded[0] != state:
            model = _read(file)
            if model.origin.questionnaire not in (questionnaire.digest, _format_1_digest(questionnaire)):
                raise NotReadyError(f"The questionnaire has changed since fine-tuning. {_TRAIN} again.")
            self._loaded = loaded = state, model
        return loaded[1]

    def lacks(self, questionnaire: "Questionnaire") -> str | None:
        try:
            self.load(questionnaire)
        except NotReadyError as error:
            return str(error)
        return None

    def drop_if_trained_on(self, writer: str) -> bool:
        """Weights can't unlearn a writer, so a model that saw their text goes. Returns whether one did."""
        if not self._folder.is_dir():
            return False
        with self._lock():
            files = [*self._folder.glob("*.npz"), *self._folder.glob("*.partial")]
            seen = [file for file in files if _may_hold(file, writer)]
            for file in seen:
                while (
                    prepared := file.with_suffix(".prepared")
                ).exists():  # Another process may be compiling.
                    with suppress(FileNotFoundError):
                        shutil.rmtree(prepared)
                file.unlink()
        return bool(seen)

    def _lock(self) -> "BaseFileLock":
        """A tombstone is committed before its erasure takes this, so no save slips in between the two."""
        from filelock import FileLock

        return FileLock(self._folder / "lock")


def _read(file: Path) -> TunedModel:
    def weights() -> dict[str, Vectors]:
        with _opened(file) as arrays:
            if _origin(arrays) != origin:
                raise UnavailableError(
                    "The fine-tuned model was replaced during this ranking. Ask for it again."
                )
            return {key.removeprefix("weights/"): arrays[key] for key in arrays if key.startswith("weights/")}

    with _opened(file) as arrays:
        origin = _origin(arrays)
        pairs = frozenset((symptom, id) for symptom, id in _value(arrays["pairs"]))
        heads, writers = _heads(arrays["heads"]), _value(arrays["writers"])
        return TunedModel(origin, weights, heads, writers, pairs, _prepared(file, origin))


def _origin(arrays: Mapping[str, Any]) -> Origin:
    facts = _value(arrays["origin"])
    return Origin(*(facts[field.name] for field in fields(Origin)))


def _prepared(file: Path, origin: Origin) -> Path:
    return file.with_suffix(".prepared") / origin.id


def _format_1_digest(questionnaire: "Questionnaire") -> str:
    """How a model of format 1 names its questionnaire. A migration can't rename it, having only the digest."""
    items = [
        f"Symptom(id={s.id}, slug={s.slug!r}, name={s.name!r}, description={s.description!r}, "
        f"examples={s.examples!r}, near_misses={s.near_misses!r})"
        for s in questionnaire.symptoms
    ]
    return blake2b(f"({', '.join(items)}{',' * (len(items) == 1)})".encode(), digest_size=8).hexdigest()


def _may_hold(file: Path, writer: str) -> bool:
    try:
        with _opened(file) as arrays:
            return writer in _value(arrays["writers"])
    except NotReadyError:
        return True


@contextmanager
def _opened(file: Path) -> Iterator[Mapping[str, Any]]:
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            yield arrays
    except FileNotFoundError:
        raise NotReadyError(f"{_TRAIN} first.") from None
    except (BadZipFile, KeyError, ValueError):
        raise NotReadyError(f"The fine-tuned model is damaged. {_TRAIN} again.") from None


def _text(value: object) -> Any:
    return np.array(json.dumps(value).encode())


def _value(array: Any) -> Any:
    return json.loads(array.item())


def _table(heads: Sequence[Head]) -> Vectors:
    return np.array([[*head.vector, head.bias, head.prior] for head in heads], np.float32)


def _heads(table: Vectors) -> list[Head]:
    return [Head(row[:-2], float(row[-2]), float(row[-1]), 0.0) for row in table]
