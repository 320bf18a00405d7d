"""The fixed ranges by which a model's matrix products are rounded to int8."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from symptomrank.encoders.model import Array


class Range(NamedTuple):
    """For each channel of a matrix product's input: the values of the bytes 0 and 255, and its mean.

    A channel with no finite `high` is not rounded.
    """

    low: Array
    high: Array
    mean: Array


Ranges = Mapping[str, Range]


def read_ranges(file: Path | BinaryIO) -> dict[str, Range]:
    with np.load(file) as arrays:
        return {name: Range(*arrays[name].astype(np.float32)) for name in arrays}


def write_ranges(file: Path | BinaryIO, ranges: Ranges) -> None:
    arrays: dict[str, Any] = {name: np.array(span, np.float32) for name, span in ranges.items()}
    np.savez(file, **arrays)
