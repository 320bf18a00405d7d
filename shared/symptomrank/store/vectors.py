"""What a vector must be before Qdrant sees it: NaN would rank first, and a wrong size apply half a batch."""

import numpy as np
from numpy.typing import ArrayLike

from symptomrank.errors import InputError
from symptomrank.records import Vectors

_LARGEST = float(np.finfo(np.float16).max)


def checked(vectors: ArrayLike, count: int, dimension: int) -> Vectors:
    try:
        matrix = np.ascontiguousarray(vectors, np.float32)
    except ValueError:
        raise InputError(f"The store needs vectors of {dimension} numbers each.") from None
    if matrix.shape != (count, dimension):
        raise InputError(
            f"The store needs vectors of shape {(count, dimension)}, and was given {matrix.shape}."
        )
    if not (np.abs(matrix) <= _LARGEST).all():
        raise InputError("A vector holds NaN or an infinite number, so the encoder's output can't be used.")
    return matrix
