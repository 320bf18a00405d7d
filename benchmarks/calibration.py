"""Write the default model's int8 scales, from the practice training sentences alone.

python -m benchmarks.calibration

Scales are named by their hash, and an index made with other scales is refused. So run this only to change them.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from pathlib import Path

import numpy as np

from benchmarks.corpora import PRACTICE, long_texts, split_texts
from symptomrank.encoders.model_files import read_weights
from symptomrank.encoders.network import Array, Weights, build_network, dense_layers
from symptomrank.encoders.runtime import core
from symptomrank.encoders.scales import SCALES_FILE, Range
from symptomrank.encoders.word_pieces import WordPieces

LEAST_GELU = -0.17


def activations(weights: Weights, texts: Sequence[str]) -> Iterator[tuple[str, Array]]:
    """The input of each matrix product in fp32, a batch at a time."""
    model, names = build_network(weights), list(dense_layers(weights))
    model.add_outputs(names)
    run = core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    for _, pieces in groupby(sorted(WordPieces()(texts), key=len), key=len):
        outputs = run([np.array(list(pieces), np.int32)])
        yield from ((name, outputs[name]) for name in names)


def smoothed(width: Array, variance: Array, matrix: Array) -> Array:
    """Widen the narrow channels as far as it pays.

    A channel's step multiplies its column of weights, and each row of weights is rounded as one. So a narrow
    channel has little noise of its own, but coarse weights. This looks for the least sum of the two noises.
    """
    size = np.abs(matrix)

    def noise(width: Array) -> float:
        step = width / 255
        of_weights = (((size * step).max(axis=1) / 127) ** 2).sum() * (variance / step**2).sum()
        return float(((size * step) ** 2).sum() + of_weights)

    def widened(balance: float, share: float) -> Array:
        target = width ** (1 - balance) / size.max(axis=0) ** balance
        return np.maximum(width, target * np.quantile(width / target, share))

    tried = product((0, 0.25, 0.5, 0.75, 1), (0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1))
    return min((widened(balance, share) for balance, share in tried), key=noise)


def calibrate(weights: Weights, texts: Sequence[str]) -> dict[str, Range]:
    seen = defaultdict(list)
    for name, x in activations(weights, texts):
        seen[name].append((x.min(axis=0), x.max(axis=0), x.sum(axis=0), (x * x).sum(axis=0), len(x)))
    ranges = {}
    for name, layers in dense_layers(weights).items():
        lows, highs, sums, squares, counts = map(np.array, zip(*seen[name], strict=True))
        low, high, mean = lows.min(axis=0), highs.max(axis=0), sums.sum(axis=0) / counts.sum()
        variance = squares.sum(axis=0) / counts.sum() - mean**2
        width = smoothed(high - low, variance, np.concatenate([layer.matrix for layer in layers]))
        if name.endswith("hidden"):
            # Most of GELU's values are close to zero, so zero must be one of the steps.
            width = np.maximum(width, high - LEAST_GELU)
            low = np.floor(LEAST_GELU / (width / 255)) * (width / 255)
        else:
            low = (low + high - width) / 2
        ranges[name] = Range(low, low + width, mean)
    return ranges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument("--sentences", type=int, default=3000)
    parser.add_argument("--out", type=Path, default=SCALES_FILE)
    args = parser.parse_args()

    train = split_texts(args.practice, "train")
    texts = random.Random(0).sample(train, args.sentences)
    for joined in (3, 6, 12, 18):
        texts += long_texts(train, args.sentences // 150, joined, joined)
    ranges = calibrate(read_weights(None), texts)
    np.savez_compressed(args.out, **{name: np.array(span, np.float16) for name, span in ranges.items()})


if __name__ == "__main__":
    main()
