"""What this processor computes well."""

from functools import cache

import numpy as np

from symptomrank.encoders.network import Dense, int8_products
from symptomrank.encoders.ranges import Range
from symptomrank.encoders.runtime import core, openvino

_MOST_STREAMS = 8
"""Each has buffers and kernels of its own. On more cores, several share a batch, which changes no vector."""


def fastest_precision() -> str:
    return next(filter(runs_well, ("int8", "bf16", "fp32")))


def runs_well(precision: str) -> bool:
    if precision == "int8":
        return _has_int8()
    if precision == "bf16":
        return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return precision == "fp32"


def compile_options(precision: str, streams: int = _MOST_STREAMS) -> dict[str, object]:
    return {
        # Under int8, this is the type of the attention.
        "INFERENCE_PRECISION_HINT": "bf16" if precision != "fp32" and runs_well("bf16") else "f32",
        # One batch to a core, so that no thread waits for another.
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": min(streams, core().get_property("CPU", "RANGE_FOR_STREAMS")[1]),
        # Pinned, two processes would fight over the same cores.
        "ENABLE_CPU_PINNING": False,
        # The fused attention kernel is made for long texts. On sentences, plain products are quicker.
        "SNIPPETS_MODE": "DISABLE",
    }


@cache
def _has_int8() -> bool:
    """Tried, since OpenVINO claims int8 everywhere.

    Without VNNI, pairs of large products overflow 16 bits silently, and its kernel is no faster than fp32's.
    """
    ones = np.ones((64, 64), np.float32)
    x = openvino.opset13.parameter([-1, len(ones)], np.float32)
    zero, one = 0 * ones[0], ones[0]
    product = int8_products(x, [Dense(ones, bias=zero)], Range(low=zero, high=one, mean=one))
    model = core().compile_model(openvino.Model(product, [x]), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    exact = np.allclose(model([ones])[0], len(ones), rtol=0.01)
    kernels = [
        node.get_rt_info()["primitiveType"].astype(str) for node in model.get_runtime_model().get_ops()
    ]
    return exact and any(kernel.startswith("brgemm") and kernel.endswith("I8") for kernel in kernels)
