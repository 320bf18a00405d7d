"""The fixed int8 ranges of the default model, which `python -m benchmarks.calibration` writes."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SCALES_FILE = Path(__file__).with_name("scales.npz")


class Range(NamedTuple):
    """For each channel of a matrix product's input: the values of the bytes 0 and 255, and its mean."""

    low: NDArray[np.float32]
    high: NDArray[np.float32]
    mean: NDArray[np.float32]


def scales_name() -> str:
    return sha256(SCALES_FILE.read_bytes()).hexdigest()[:8]


def read_ranges() -> dict[str, Range]:
    with np.load(SCALES_FILE) as arrays:
        return {name: Range(*arrays[name].astype(np.float32)) for name in arrays}
