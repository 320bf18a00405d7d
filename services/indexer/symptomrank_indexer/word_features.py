"""Texts as sparse rows of hashed words, stems and word pairs.

It is all array arithmetic on bytes, since a tokenizer would take longer than the rest of triage together.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

_BITS = 19
WIDTH = 2**_BITS
_CHARACTERS = 1000  # about as far as an encoder reads
_STEM_BYTES = 4
_LETTERS = np.array([byte > 127 or chr(byte).isalnum() for byte in range(256)])
_FIRST_BYTES = np.array([256**length - 1 for length in range(9)], np.uint64)
_SCATTER = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_WEIGHTS = np.array([1.0, 0.7, 0.5], np.float32)


def word_features(texts: Sequence[str]) -> csr_array:
    """One row for each text, whatever else is in the call, divided by the root of its number of words."""
    encoded = [text[:_CHARACTERS].replace("’", "'").lower().encode() for text in texts]
    joined = b" ".join([b"", *encoded, bytes(8)])
    edges = np.flatnonzero(np.diff(_LETTERS[np.frombuffer(joined, np.uint8)])) + 1
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    bounds = np.searchsorted(starts, np.cumsum([0, *(len(each) + 1 for each in encoded)]))
    counts = np.diff(bounds)

    # A word is known by its first eight bytes, read as one integer.
    words = np.ndarray(len(joined) - 7, "<u8", joined, strides=1)[starts] & _FIRST_BYTES[lengths.clip(max=8)]
    before = np.roll(words, 1)
    before[bounds[:-1][counts > 0]] = 0
    keys = np.stack([words, words & _FIRST_BYTES[_STEM_BYTES], words + before * _SCATTER[0]], axis=1)
    keys *= _SCATTER
    columns = ((keys ^ keys >> 32) * _SCATTER >> 64 - _BITS).astype(np.int32)
    values = np.outer(np.repeat(counts.clip(min=1).astype(np.float32) ** -0.5, counts), _WEIGHTS)
    rows = (bounds * len(_WEIGHTS)).astype(np.int32)
    return csr_array((values.ravel(), columns.ravel(), rows), shape=(len(texts), WIDTH))
