"""The default model, compiled for this processor on first use, and kept in the user's cache folder."""

import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from symptomrank.encoders import network
from symptomrank.encoders.model_files import read_weights
from symptomrank.encoders.processor import runs_well
from symptomrank.encoders.runtime import core, openvino
from symptomrank.encoders.scales import read_ranges, scales_name


def compiled_model(precision: str, model_folder: Path | None) -> Any:
    if not runs_well(precision):
        precision = "fp32"
    options = {
        # Under int8, this is the type of the attention.
        "INFERENCE_PRECISION_HINT": "bf16" if precision != "fp32" and runs_well("bf16") else "f32",
        # One batch to a core: no thread waits for another, and no sum is split among threads.
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": core().get_property("CPU", "RANGE_FOR_STREAMS")[1],
        # Pinned, two processes would fight over the same cores.
        "ENABLE_CPU_PINNING": False,
        # The fused attention kernel is made for long texts. On sentences, plain products are quicker.
        "SNIPPETS_MODE": "DISABLE",
    }
    path = _cache_file(precision, options)
    if (kept := _read(path)) is not None:
        return core().import_model(kept, "CPU", options)
    ranges = read_ranges() if precision == "int8" else None
    model = core().compile_model(network.build_network(read_weights(model_folder), ranges), "CPU", options)
    with suppress(OSError):  # A cache that can't be written costs a second at each start, and nothing else.
        _write(path, model.export_model().getbuffer())
    return model


def _cache_file(precision: str, options: object) -> Path:
    """Named by all that the compiled model depends on, since machines may share a home folder."""
    inputs = (
        Path(network.__file__).read_bytes(),
        openvino.__version__,
        [core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")],
        scales_name(),
        options,
    )
    return (
        user_cache_path("symptomrank")
        / f"minilm-{precision}-{sha256(repr(inputs).encode()).hexdigest()[:16]}"
    )


def _read(path: Path) -> Any | None:
    """None if the file is missing or damaged. OpenVINO would run damaged weights without a word."""
    try:
        with path.open("rb") as file:
            checksum, content = int.from_bytes(file.read(4)), np.fromfile(file, np.uint8)
    except OSError:
        return None
    return openvino.Tensor(content) if content.size and zlib.crc32(content.data) == checksum else None


def _write(path: Path, content: memoryview) -> None:
    """Processes that race write the same thing, and the file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines((zlib.crc32(content).to_bytes(4), content))
        draft.replace(path)
