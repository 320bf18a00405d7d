"""Texts as sparse rows of hashed words, stems and word pairs.

It is all array arithmetic on bytes, since a tokenizer would take longer than the rest of triage together.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

_BITS = np.array([18, 15, 18], np.uint64)
_FIRST_COLUMNS = np.cumsum(2**_BITS) - 2**_BITS
WIDTH = int(sum(2**_BITS))
CHARACTERS = 1000  # about as far as an encoder reads
_STEM_BYTES = 4
_LETTERS = np.array([byte > 127 or chr(byte).isalnum() for byte in range(256)])
_FIRST_BYTES = np.array([256**length - 1 for length in range(9)], np.uint64)
_SCATTER = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_WEIGHTS = np.array([1.0, 0.6, 0.35], np.float32)


def word_features(texts: Sequence[str]) -> csr_array:
    """One row for each text. Each word makes three entries: itself, its stem, and it with the word before."""
    encoded = [text[:CHARACTERS].replace("’", "'").lower().encode() for text in texts]
    joined = b" ".join([b"", *encoded, bytes(8)])
    edges = np.flatnonzero(np.diff(_LETTERS[np.frombuffer(joined, np.uint8)])) + 1
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    bounds = np.searchsorted(starts, np.cumsum([0, *(len(each) + 1 for each in encoded)]))

    # A word is known by its first eight bytes, read as one integer.
    words = np.ndarray(len(joined) - 7, "<u8", joined, strides=1)[starts] & _FIRST_BYTES[lengths.clip(max=8)]
    before = np.roll(words, 1)
    before[bounds[bounds < len(words)]] = 0
    keys = np.stack([words, words & _FIRST_BYTES[_STEM_BYTES], words + before * _SCATTER[0]], axis=1)
    keys *= _SCATTER
    columns = (((keys ^ keys >> 32) * _SCATTER >> 64 - _BITS) + _FIRST_COLUMNS).astype(np.int32)
    rows = (bounds * len(_WEIGHTS)).astype(np.int32)
    return csr_array((np.tile(_WEIGHTS, len(words)), columns.ravel(), rows), shape=(len(texts), WIDTH))
