"""A model, calibrated and compiled for this processor on first use, and kept in the user's cache folder."""

import zlib
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from symptomrank.encoders import calibration, network
from symptomrank.encoders.model import Model
from symptomrank.encoders.processor import compile_options, runs_well
from symptomrank.encoders.ranges import Ranges, read_ranges, write_ranges
from symptomrank.encoders.runtime import core, openvino


def compiled_model(model: Model, precision: str) -> Any:
    if not runs_well(precision):
        precision = "fp32"
    options = compile_options(precision)
    path = _cache_file(model, precision, options)
    if (kept := _read(path)) is not None:
        return core().import_model(openvino.Tensor(kept), "CPU", options)
    ranges = int8_ranges(model) if precision == "int8" else {}
    compiled = core().compile_model(
        network.build_network(model, model.read_weights(), ranges), "CPU", options
    )
    if path:
        _write(path, compiled.export_model().getbuffer())
    return compiled


def int8_ranges(model: Model) -> Ranges:
    """Empty if int8 is not safe for this model."""
    if model.ranges:
        return read_ranges(model.ranges)
    path = _cache_file(model, "ranges", None)
    if (kept := _read(path)) is not None:
        return read_ranges(BytesIO(kept.data))
    ranges = calibration.safe_ranges(model)
    if path:
        write_ranges(file := BytesIO(), ranges)
        _write(path, file.getbuffer())
    return ranges


def _cache_file(model: Model, kind: str, options: object) -> Path | None:
    """Named by all that it depends on, since machines may share a home folder."""
    folder = model.changes.folder if model.changes else _user_cache()
    if folder is None:
        return None
    sources = (network.__file__, calibration.__file__, model.ranges or calibration.TEXTS_FILE)
    facts = (
        model.weights_id,
        (model.layers, model.heads, model.max_pieces, model.epsilon, model.first_position, model.pooling),
        openvino.__version__,
        [core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")],
        options,
    )
    digest = sha256(b"".join(Path(source).read_bytes() for source in sources) + str(facts).encode())
    return folder / f"{Path(model.name).name}-{kind}-{digest.hexdigest()[:16]}"


def _user_cache() -> Path | None:
    """The one folder that is made here: that of a tuned model may have been erased for a reason."""
    with suppress(OSError):
        return user_cache_path("symptomrank", ensure_exists=True)
    return None


def _read(path: Path | None) -> NDArray[np.uint8] | None:
    """None if the file is missing or damaged. OpenVINO would run damaged weights without a word."""
    if path is None:
        return None
    try:
        with path.open("rb") as file:
            checksum, content = int.from_bytes(file.read(4)), np.fromfile(file, np.uint8)
    except OSError:
        return None
    return content if content.size and zlib.crc32(content.data) == checksum else None


def _write(path: Path, content: memoryview) -> None:
    """Processes that race write the same thing, and the file appears whole or not at all."""
    # A cache that can't be written costs seconds at each start, and nothing else.
    with suppress(OSError), TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines((zlib.crc32(content).to_bytes(4), content))
        draft.replace(path)
