"""A model of the BERT family as an OpenVINO graph, for a batch of texts of one length.

Between attentions, a batch is a plain matrix with a row for each word piece.
Each constant factor is folded into the next matrix, so little runs but the matrix products.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symptomrank.encoders.model import Array, Model, Weights
from symptomrank.encoders.ranges import Range
from symptomrank.encoders.runtime import openvino

PADDING = -1
"""Not the id of [PAD], which a text may spell out."""

op = openvino.opset13
Node = Any
_BY_DISTANCE = "encoder.relative_attention_bias.weight"


class Dense(NamedTuple):
    matrix: Array
    bias: Array


def dense_layers(model: Model, weights: Weights) -> dict[str, list[Dense]]:
    """The matrix products by the name of their input. Those after a layer norm hold its gain and shift."""

    def dense(name: str, norm: str | None = None, factor: float = 1.0) -> Dense:
        matrix, bias = weights[f"{name}.weight"] * factor, weights[f"{name}.bias"] * factor
        if norm is None:
            return Dense(matrix, bias)
        gain, shift = _gain_and_shift(weights, norm)
        return Dense(matrix * gain, bias + (matrix * shift).sum(axis=1))

    layers, before = {}, "embeddings"
    for layer in range(model.layers):
        at = f"encoder.layer.{layer}"
        layers[f"{layer}.input"] = [
            dense(f"{at}.attention.self.query", before, (model.width // model.heads) ** -0.5),
            dense(f"{at}.attention.self.key", before),
            dense(f"{at}.attention.self.value", before),
        ]
        layers[f"{layer}.context"] = [dense(f"{at}.attention.output.dense")]
        layers[f"{layer}.attended"] = [dense(f"{at}.intermediate.dense", f"{at}.attention.output")]
        layers[f"{layer}.hidden"] = [dense(f"{at}.output.dense")]
        before = f"{at}.output"
    return layers


def build_network(model: Model, weights: Weights, ranges: Mapping[str, Range]) -> Any:
    """From ids to each text's vector, of any length. The matrix products that have a range are in int8."""
    layers = dense_layers(model, weights)

    def products(name: str, x: Node) -> list[Node]:
        x.output(0).get_tensor().set_names({name})
        if name not in ranges:
            return [_product(x, layer) for layer in layers[name]]
        return int8_products(x, layers[name], ranges[name])

    def with_outliers(layer: int, x: Node, total: Node) -> Node:
        """Adds what int8 leaves out. Those channels are computed again, so that the others stay fused."""
        span = ranges.get(f"{layer}.hidden")
        if span is None or not (wide := np.isinf(span.high)).any():
            return total
        (inward,), (outward,) = layers[f"{layer}.attended"], layers[f"{layer}.hidden"]
        hidden = op.gelu(_product(x, Dense(inward.matrix[wide], inward.bias[wide])), "erf")
        return op.add(op.matmul(hidden, _floats(outward.matrix[:, wide]), False, True), total)

    def scaled(x: Node, norm: str) -> Node:
        gain, shift = _gain_and_shift(weights, norm)
        return op.add(op.multiply(x, _floats([gain])), _floats([shift]))

    def normalised(x: Node) -> Node:
        return op.mvn(x, _integers([-1]), True, model.epsilon, "inside_sqrt")

    ids = op.parameter([-1, -1], np.int32)
    shape = op.shape_of(ids, "i32")
    # Not a conversion and a product: OpenVINO's int8 passes silently drop a mask that is made so.
    padding = op.equal(ids, _integers(PADDING))
    mask = op.unsqueeze(op.select(padding, _floats(-1e4), _floats(0)), _integers([1, 2]))
    if _BY_DISTANCE in weights:
        mask = op.add(mask, _distance_bias(model, weights, shape))
    x, norm = normalised(_embedded(model, weights, ids, shape)), "embeddings"
    for layer in range(model.layers):
        at = f"encoder.layer.{layer}"
        context = _attention(model, products(f"{layer}.input", x), mask, shape)
        (update,) = products(f"{layer}.context", context)
        x, norm = normalised(op.add(update, scaled(x, norm))), f"{at}.attention.output"
        (hidden,) = products(f"{layer}.attended", x)
        (update,) = products(f"{layer}.hidden", op.gelu(hidden, "erf"))
        x, norm = normalised(op.add(update, with_outliers(layer, x, scaled(x, norm)))), f"{at}.output"
    by_text = op.reshape(scaled(x, norm), op.concat([shape, _integers([model.width])], 0), False)
    if model.pooling == "cls":
        return openvino.Model([op.gather(by_text, _integers(0), _integers(1))], [ids])
    real = op.select(op.unsqueeze(padding, _integers([2])), _floats(0), by_text)
    return openvino.Model([op.reduce_sum(real, _integers([1]))], [ids])


def int8_products(x: Node, layers: list[Dense], span: Range) -> list[Node]:
    """Round `x` to bytes by fixed ranges, and each row of each matrix to signed bytes."""
    if not (narrow := np.isfinite(span.high)).all():
        span = span._replace(high=np.where(narrow, span.high, span.low + 1))
        layers = [Dense(matrix * narrow, bias) for matrix, bias in layers]
    low, step = _floats([span.low]), (span.high - span.low) / 255
    if x.get_type_name() != "Gelu":
        # This changes no value. The rounding is five times as fast when it has an operation to fuse with.
        x = op.maximum(x, low)
    x = op.fake_quantize(x, low, _floats([span.high]), _floats(0), _floats(255), 256)
    products = []
    for matrix, bias in layers:
        scale = np.maximum(np.abs(matrix * step).max(axis=1, keepdims=True) / 127, 1e-30)
        whole = np.rint(matrix * step / scale)
        # The bias makes the product exact at the mean input, which takes out most of the rounding error.
        at_mean = matrix * span.mean - whole * scale * ((span.mean - span.low) / step)
        rounded = op.multiply(op.convert(op.constant(whole.astype(np.int8)), "f32"), _floats(scale))
        products.append(op.add(op.matmul(x, rounded, False, True), _floats([bias + at_mean.sum(axis=1)])))
    return products


def padded(pieces: Sequence[list[int]], length: int) -> NDArray[np.int32]:
    return np.array([ids + [PADDING] * (length - len(ids)) for ids in pieces], np.int32)


def _product(x: Node, layer: Dense) -> Node:
    return op.add(op.matmul(x, _floats(layer.matrix), False, True), _floats([layer.bias]))


def _embedded(model: Model, weights: Weights, ids: Node, shape: Node) -> Node:
    word, position = (weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position"))
    position = position[model.first_position :][: model.max_pieces]
    if (kind := weights.get("embeddings.token_type_embeddings.weight")) is not None:
        position = position + kind[0]
    positions = _to_length(_floats(position), shape, [0])
    return _rows(op.add(op.gather(_floats(word), ids, _integers(0)), positions), model.width)


def _distance_bias(model: Model, weights: Weights, shape: Node) -> Node:
    """MPNet's. To each side, 8 buckets hold one distance each, and 8 widen as far as a distance of 128."""
    places = np.arange(model.max_pieces)
    ahead = places - places[:, None]
    starts = [*range(1, 9), 12, 16, 23, 32, 46, 64, 91]
    buckets = np.searchsorted(starts, np.abs(ahead), "right") + 16 * (ahead > 0)
    return _to_length(_floats([weights[_BY_DISTANCE][buckets].transpose(2, 0, 1)]), shape, [2, 3])


def _to_length(x: Node, shape: Node, axes: list[int]) -> Node:
    ones = np.ones(len(axes))
    length = op.gather(shape, _integers(ones), _integers(0))
    return op.slice(x, _integers(0 * ones), length, _integers(ones), _integers(axes))


def _attention(model: Model, projections: list[Node], mask: Node, shape: Node) -> Node:
    by_head = op.concat([shape, _integers([model.heads, model.width // model.heads])], 0)
    swap = _integers([0, 2, 1, 3])
    query, key, value = (op.transpose(op.reshape(x, by_head, False), swap) for x in projections)
    attention = op.softmax(op.add(op.matmul(query, key, False, True), mask), 3)
    return _rows(op.transpose(op.matmul(attention, value, False, False), swap), model.width)


def _gain_and_shift(weights: Weights, norm: str) -> tuple[Array, Array]:
    return weights[f"{norm}.LayerNorm.weight"], weights[f"{norm}.LayerNorm.bias"]


def _rows(x: Node, width: int) -> Node:
    return op.reshape(x, _integers([-1, width]), False)


def _floats(values: ArrayLike) -> Node:
    return op.constant(np.asarray(values, np.float32, order="C"))


def _integers(values: ArrayLike) -> Node:
    return op.constant(np.asarray(values, np.int32))
