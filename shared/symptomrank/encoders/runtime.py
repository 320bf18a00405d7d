"""OpenVINO, imported without its model converter, which reports each import to an analytics service."""

import sys
from functools import cache
from typing import Any

_CONVERTER = "openvino.tools.ovc"

# OpenVINO does without a converter that it can't import. A later import of it, by the user, still works.
sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
try:
    import openvino
finally:
    if sys.modules[_CONVERTER] is None:
        del sys.modules[_CONVERTER]

__all__ = ["core", "openvino"]


@cache
def core() -> Any:
    return openvino.Core()
