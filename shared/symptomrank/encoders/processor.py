"""What this processor computes well."""

import platform
from functools import cache

import numpy as np

from symptomrank.encoders.network import Dense, int8_products
from symptomrank.encoders.runtime import core, openvino
from symptomrank.encoders.scales import Range


def fastest_precision() -> str:
    # OpenVINO's int8 kernels are for x86. Elsewhere, int8 would lose accuracy with no sure gain.
    return "int8" if platform.machine().lower() in ("x86_64", "amd64") else "fp32"


def float_type(precision: str) -> str:
    """OpenVINO's name for the type of all that does not run in int8."""
    native = "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return "bf16" if native and precision in ("bf16", "int8") else "f32"


@cache
def weight_levels() -> int:
    """The largest int8 weight that is safe. Without VNNI, pairs of products overflow 16 bits, silently."""
    ones = np.ones((64, 64), np.float32)
    x = openvino.opset13.parameter([-1, len(ones)], np.float32)
    low, high = 0 * ones[0], ones[0]
    product = int8_products(x, [Dense(ones, bias=low)], Range(low, high, mean=high), 127)
    model = core().compile_model(openvino.Model(product, [x]), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return 127 if np.allclose(model([ones])[0], len(ones), rtol=0.01) else 63
