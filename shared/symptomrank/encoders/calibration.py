"""Find a model's int8 ranges from a few bundled texts, and check them on others. It takes seconds.

No text of the user's takes part, so a vector does not depend on what else was indexed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symptomrank.encoders.batches import padded_batches
from symptomrank.encoders.model import Array, Model, Weights
from symptomrank.encoders.network import PADDING, build_network, dense_layers, padded
from symptomrank.encoders.processor import compile_options
from symptomrank.encoders.ranges import Range, Ranges
from symptomrank.encoders.runtime import core
from symptomrank.encoders.word_pieces import WordPieces

TEXTS_FILE = Path(__file__).with_name("calibration.txt")
"""Model-written: the texts to calibrate on, an empty line, and the texts to check on."""

_LEAST_GELU = -0.17
# So few texts don't reach a channel's ends, and after GELU some channels never fire on them.
_ROOM, _ROOM_AFTER_GELU, _LEAST_QUANTILE = 1.2, 1.6, 0.85
_OUTLIER, _MOST_OUTLIERS = 8, 16
_LEAST_MEAN_COSINE, _LEAST_COSINE = 0.996, 0.98
_BATCH_PIECES = 512
_ROWS_TRIED = 64


class Seen(NamedTuple):
    """For each channel of a matrix product's input."""

    low: Array
    high: Array
    mean: Array
    variance: Array


def safe_ranges(model: Model) -> Ranges:
    """Empty if int8 would take the model's vectors too far from its own."""
    weights, pieces = model.read_weights(), WordPieces(model)
    first, second = (part.splitlines() for part in TEXTS_FILE.read_text(encoding="utf-8").split("\n\n"))
    shown = pieces([*first, " ".join(first[::-9]), " ".join(first)])
    unseen = pieces([*second, " ".join(second[:12])])
    exact = _with_inputs(model, weights)
    ranges = fitted_ranges(model, weights, _observed(exact, shown))
    rounded = core().compile_model(build_network(model, weights, ranges), "CPU", compile_options("int8", 1))
    cosines = (_vectors(exact, unseen) * _vectors(rounded, unseen)).sum(axis=1)
    return ranges if cosines.mean() >= _LEAST_MEAN_COSINE and cosines.min() >= _LEAST_COSINE else {}


def fitted_ranges(model: Model, weights: Weights, seen: dict[str, Seen]) -> dict[str, Range]:
    ranges = {}
    low: Any
    width: Any
    for name, layers in dense_layers(model, weights).items():
        low, high, mean, variance = seen[name]
        size = np.abs(np.concatenate([layer.matrix for layer in layers]))
        if name.endswith("hidden"):
            width = np.maximum(high, np.quantile(high, _LEAST_QUANTILE)) * _ROOM_AFTER_GELU - _LEAST_GELU
            narrow = ~_outliers(width * size.max(axis=0))
            width[narrow] = _smoothed(width[narrow], variance[narrow], size.compress(narrow, axis=1))
            low = np.floor(_LEAST_GELU / (width / 255)) * (width / 255)  # Zero must be one of the steps.
            width[~narrow] = np.inf
        else:
            width = _smoothed((high - low) * _ROOM + 1e-4, variance, size)
            low = (low + high - width) / 2
        ranges[name] = Range(*np.array([low, low + width, mean], np.float32))
    return ranges


def _outliers(reach: Array) -> Any:
    """A few of MPNet's channels are hundreds of times the rest, whose weights they would round to nothing."""
    return reach > max(_OUTLIER * np.median(reach), np.sort(reach)[-_MOST_OUTLIERS - 1])


def _smoothed(width: Array, variance: Array, size: Array) -> Array:
    """Widen the narrow channels as far as it pays.

    A channel's step multiplies its column of weights, and each row of weights is rounded as one. So a narrow
    channel has little noise of its own, but coarse weights. This looks for the least sum of the two noises.
    """
    largest, size = size.max(axis=0) + 1e-9, size[:: max(1, len(size) // _ROWS_TRIED)]
    squares = (size**2).sum(axis=0)

    def noise(width: Array) -> float:
        step = width / 255
        of_weights = (((size * step).max(axis=1) / 127) ** 2).sum() * (variance / step**2).sum()
        return float((squares * step**2).sum() + of_weights)

    def widened(balance: float, share: float) -> Array:
        target = width ** (1 - balance) / largest**balance
        wider: Array = np.maximum(width, target * np.quantile(width / target, share))
        return wider

    tried = product((0, 0.25, 0.5, 0.75, 1), (0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1))
    return min((widened(balance, share) for balance, share in tried), key=noise)


def _with_inputs(model: Model, weights: Weights) -> Any:
    """The model without int8, which also gives the input of each matrix product."""
    network = build_network(model, weights, {})
    network.add_outputs(list(dense_layers(model, weights)))
    return core().compile_model(network, "CPU", compile_options("int8", 1))


def _observed(compiled: Any, pieces: Sequence[list[int]]) -> dict[str, Seen]:
    parts = defaultdict(list)
    for ids, outputs in _runs(compiled, pieces):
        for output in compiled.outputs[1:]:
            x = outputs[output][ids.ravel() != PADDING]
            parts[output.any_name].append((x.min(axis=0), x.max(axis=0), x.sum(axis=0), (x * x).sum(axis=0)))
    seen, count = {}, sum(map(len, pieces))
    for name, batches in parts.items():
        lows, highs, sums, squares = np.array(batches).swapaxes(0, 1)
        mean = sums.sum(axis=0) / count
        seen[name] = Seen(lows.min(axis=0), highs.max(axis=0), mean, squares.sum(axis=0) / count - mean**2)
    return seen


def _vectors(compiled: Any, pieces: Sequence[list[int]]) -> Array:
    """Longest text first."""
    vectors: Array = np.vstack([outputs[0].copy() for _, outputs in _runs(compiled, pieces)])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def _runs(compiled: Any, pieces: Sequence[list[int]]) -> Iterator[tuple[Any, Any]]:
    """Each batch's outputs, which the next overwrites."""
    for rows in padded_batches([len(ids) for ids in pieces], _BATCH_PIECES):
        ids = padded([pieces[row] for row in rows], len(pieces[rows[0]]))
        yield ids, compiled([ids], share_outputs=True)
