"""all-MiniLM-L6-v2 as an OpenVINO graph, for a batch of texts of one length.

Between attentions, a batch is a plain matrix with a row for each word piece.
Each constant factor is folded into the next matrix, so little runs but the matrix products.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symptomrank.encoders import MINILM_DIMENSION as WIDTH
from symptomrank.encoders.runtime import openvino
from symptomrank.encoders.scales import Range
from symptomrank.encoders.word_pieces import MAX_PIECES

LAYERS, HEADS = 6, 12
PADDING = -1
"""Not the id of [PAD], which a text may spell out."""

op = openvino.opset13
Node = Any
Array = NDArray[np.float32]
Weights = Mapping[str, Array]


class Dense(NamedTuple):
    matrix: Array
    bias: Array


def dense_layers(weights: Weights) -> dict[str, list[Dense]]:
    """The matrix products by the name of their input. Those after a layer norm hold its gain and shift."""

    def dense(name: str, norm: str | None = None, factor: float = 1.0) -> Dense:
        matrix, bias = weights[f"{name}.weight"] * factor, weights[f"{name}.bias"] * factor
        if norm is None:
            return Dense(matrix, bias)
        gain, shift = _gain_and_shift(weights, norm)
        return Dense(matrix * gain, bias + (matrix * shift).sum(axis=1))

    layers, before = {}, "embeddings"
    for layer in range(LAYERS):
        at = f"encoder.layer.{layer}"
        layers[f"{layer}.input"] = [
            dense(f"{at}.attention.self.query", before, (WIDTH // HEADS) ** -0.5),
            dense(f"{at}.attention.self.key", before),
            dense(f"{at}.attention.self.value", before),
        ]
        layers[f"{layer}.context"] = [dense(f"{at}.attention.output.dense")]
        layers[f"{layer}.attended"] = [dense(f"{at}.intermediate.dense", f"{at}.attention.output")]
        layers[f"{layer}.hidden"] = [dense(f"{at}.output.dense")]
        before = f"{at}.output"
    return layers


def build_network(weights: Weights, ranges: Mapping[str, Range] | None = None) -> Any:
    """From ids to the sum of each text's piece vectors. With `ranges`, the matrix products are in int8."""
    layers = dense_layers(weights)

    def products(name: str, x: Node) -> list[Node]:
        x.output(0).get_tensor().set_names({name})
        if ranges is None:
            return [op.add(op.matmul(x, _floats(m), False, True), _floats([b])) for m, b in layers[name]]
        return int8_products(x, layers[name], ranges[name])

    def scaled(x: Node, norm: str) -> Node:
        gain, shift = _gain_and_shift(weights, norm)
        return op.add(op.multiply(x, _floats([gain])), _floats([shift]))

    ids = op.parameter([-1, -1], np.int32)
    shape = op.shape_of(ids, "i32")
    # Not a conversion and a product: OpenVINO's int8 passes silently drop a mask that is made so.
    padding = op.equal(ids, _integers(PADDING))
    mask = op.unsqueeze(op.select(padding, _floats(-1e4), _floats(0)), _integers([1, 2]))
    x, norm = _normalised(_embedded(weights, ids, shape)), "embeddings"
    for layer in range(LAYERS):
        at = f"encoder.layer.{layer}"
        (update,) = products(f"{layer}.context", _attention(products(f"{layer}.input", x), mask, shape))
        x, norm = _normalised(op.add(update, scaled(x, norm))), f"{at}.attention.output"
        (hidden,) = products(f"{layer}.attended", x)
        (update,) = products(f"{layer}.hidden", op.gelu(hidden, "erf"))
        x, norm = _normalised(op.add(update, scaled(x, norm))), f"{at}.output"
    by_text = op.reshape(scaled(x, norm), op.concat([shape, _integers([WIDTH])], 0), False)
    real = op.select(op.unsqueeze(padding, _integers([2])), _floats(0), by_text)
    return openvino.Model([op.reduce_sum(real, _integers([1]))], [ids])


def int8_products(x: Node, layers: list[Dense], span: Range) -> list[Node]:
    """Round `x` to bytes by fixed ranges, and each row of each matrix to signed bytes."""
    low, step = _floats([span.low]), (span.high - span.low) / 255
    if x.get_type_name() != "Gelu":
        # This changes no value. The rounding is five times as fast when it has an operation to fuse with.
        x = op.maximum(x, low)
    x = op.fake_quantize(x, low, _floats([span.high]), _floats(0), _floats(255), 256)
    products = []
    for matrix, bias in layers:
        scale = np.abs(matrix * step).max(axis=1, keepdims=True) / 127
        whole = np.rint(matrix * step / scale)
        # The bias makes the product exact at the mean input, which takes out most of the rounding error.
        at_mean = matrix * span.mean - whole * scale * ((span.mean - span.low) / step)
        rounded = op.multiply(op.convert(op.constant(whole.astype(np.int8)), "f32"), _floats(scale))
        products.append(op.add(op.matmul(x, rounded, False, True), _floats([bias + at_mean.sum(axis=1)])))
    return products


def _embedded(weights: Weights, ids: Node, shape: Node) -> Node:
    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    first, length = _integers([0]), op.gather(shape, _integers([1]), _integers(0))
    positions = op.slice(_floats(position[:MAX_PIECES] + kind[0]), first, length, _integers([1]), first)
    return _rows(op.add(op.gather(_floats(word), ids, _integers(0)), positions))


def _attention(projections: list[Node], mask: Node, shape: Node) -> Node:
    by_head, swap = op.concat([shape, _integers([HEADS, WIDTH // HEADS])], 0), _integers([0, 2, 1, 3])
    query, key, value = (op.transpose(op.reshape(x, by_head, False), swap) for x in projections)
    attention = op.softmax(op.add(op.matmul(query, key, False, True), mask), 3)
    return _rows(op.transpose(op.matmul(attention, value, False, False), swap))


def _gain_and_shift(weights: Weights, norm: str) -> tuple[Array, Array]:
    return weights[f"{norm}.LayerNorm.weight"], weights[f"{norm}.LayerNorm.bias"]


def _normalised(x: Node) -> Node:
    return op.mvn(x, _integers([-1]), True, 1e-12, "inside_sqrt")


def _rows(x: Node) -> Node:
    return op.reshape(x, _integers([-1, WIDTH]), False)


def _floats(values: ArrayLike) -> Node:
    return op.constant(np.asarray(values, np.float32))


def _integers(values: ArrayLike) -> Node:
    return op.constant(np.asarray(values, np.int32))
