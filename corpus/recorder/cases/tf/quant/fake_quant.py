"""Ops that round floats to quantization levels and give floats back."""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from assay.ir.elements import f32, f64
from recorder.cases.tf._kernels import equivalent
from recorder.tf import op
from recorder.values import uniform

TIES = f32(np.arange(-7, 8) / 2)
SPECIAL = f32([-math.inf, math.inf, -0.0, 0.0, 1e30, -1e30, 1, -1])
RANGES: dict[str, tuple[float, float, dict[str, Any]]] = {
    "asymmetric": (-1.3, 2.9, {}),
    "positive": (0.5, 3, {}),
    "negative": (-3, -0.5, {"num_bits": 4}),
    "narrow": (-2, 2, {"narrow_range": True}),
    "two_bits": (-2, 3, {"num_bits": 2, "narrow_range": True}),
    "sixteen_bits": (-3.1, 3.7, {"num_bits": 16}),
}

for name, (low, high, rest) in RANGES.items():
    x, gradient = uniform(f32, 24), uniform(f32, 24)
    op("FakeQuantWithMinMaxArgs", name, x, min=low, max=high, **rest, exact=True)
    op("FakeQuantWithMinMaxArgsGradient", name, gradient, x, min=low, max=high, **rest)
    op("FakeQuantWithMinMaxVars", name, x, low, high, **rest, exact=True)
    op("FakeQuantWithMinMaxVarsGradient", name, gradient, x, low, high, **rest, atol=1e-5)
    x, gradient = x.reshape(2, 4, 3), gradient.reshape(2, 4, 3)
    bounds = [low, 0, -1], [high, 0, 1]
    op("FakeQuantWithMinMaxVarsPerChannel", name, x, *bounds, **rest, exact=True)
    op("FakeQuantWithMinMaxVarsPerChannelGradient", name, gradient, x, *bounds, **rest, atol=1e-5)

op("FakeQuantWithMinMaxArgs", "defaults", uniform(f32, 2, 3, low=-8, high=8), exact=True)
op("FakeQuantWithMinMaxArgs", "ties", TIES, min=-128, max=127, exact=True)
op("FakeQuantWithMinMaxArgs", "special", SPECIAL, exact=True)
op("FakeQuantWithMinMaxArgs", "nan", f32([math.nan] * 9))
op("FakeQuantWithMinMaxArgs", "empty_range", TIES, min=1, max=1, error=True)
op("FakeQuantWithMinMaxArgs", "too_many_bits", TIES, num_bits=17, error=True)
op("FakeQuantWithMinMaxArgsGradient", "stopped_infinity", [math.inf, math.inf], [0, 9])
op("FakeQuantWithMinMaxArgsGradient", "shapes_differ", [1, 2], [1], error=True)
op("FakeQuantWithMinMaxVars", "ties", TIES, -128, 127, exact=True)
op("FakeQuantWithMinMaxVars", "zero_point_tie", TIES, -0.5, 254.5, exact=True)
op("FakeQuantWithMinMaxVars", "unset", TIES, 0, 0)
op("FakeQuantWithMinMaxVars", "single_point", TIES, 1, 1)
op("FakeQuantWithMinMaxVars", "reversed", TIES, 2, -1, exact=True)
op("FakeQuantWithMinMaxVars", "vector_bound", TIES, [0], 1, error=True)
op("FakeQuantWithMinMaxVarsGradient", "unset", TIES, TIES, 0, 0)
op("FakeQuantWithMinMaxVarsPerChannel", "vector", [1.1, 2.2], [-1, 0], [1, 3], exact=True)
op("FakeQuantWithMinMaxVarsPerChannel", "too_few_bounds", [[1, 2]], [0], [1], error=True)

MODES: dict[str, dict[str, Any]] = {
    "signed": {},
    "unsigned": {"signed_input": False},
    "narrow": {"narrow_range": True, "num_bits": 4},
    "many_bits": {"num_bits": 40},
}


def by_version_3(x: Any, low: Any, high: Any) -> Any:
    return tf.raw_ops.QuantizeAndDequantizeV3(input=x, input_min=low, input_max=high, num_bits=8, axis=1)


for version in ("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4"):
    for name, rest in MODES.items():
        op(version, f"{name}_given", uniform(f32, 12), -3.3, 2.1, range_given=True, **rest, exact=True)
        op(version, f"{name}_own_range", uniform(f64, 12), 0, 0, **rest, exact=True)
    for mode in ("HALF_UP", "HALF_TO_EVEN"):
        op(version, mode.lower(), TIES, -128, 127, range_given=True, round_mode=mode, exact=True)
    operands = [uniform(f32, 2, 3, 2), f32([-1, -2, 0]), f32([1, 0.5, 3])]
    equivalent(version, "axis_given", operands, {"range_given": True, "axis": 1}, by_version_3, exact=True)
    op(version, "axis_own_range", uniform(f32, 2, 5), [0, 0], [0, 0], axis=0, exact=True)
    op(version, "zeros", f32([0, 0]), 0, 0)
    op(version, "reversed", TIES, 1, -1, range_given=True, error=True)
    op(version, "axis_out_of_range", TIES, [0], [1], axis=1, error=True)
    op(version, "no_bits", TIES, 0, 1, num_bits=0, error=True)
op("QuantizeAndDequantizeV3", "given", uniform(f32, 12), -2, 3, 5, exact=True)
op("QuantizeAndDequantizeV3", "own_range", uniform(f64, 12), 0, 0, 8, range_given=False, narrow_range=True, exact=True)
op("QuantizeAndDequantizeV3", "ties", TIES, -128, 127, 8, exact=True)
op("QuantizeAndDequantizeV3", "axis", uniform(f32, 3, 2), [0, 0], [1, 3], 4, axis=1, signed_input=False, exact=True)
op("QuantizeAndDequantizeV3", "too_many_bits", TIES, 0, 1, 62, error=True)
op("QuantizeAndDequantizeV4Grad", "whole", uniform(f32, 15), TIES, -1, 2)
op("QuantizeAndDequantizeV4Grad", "axis", uniform(f64, 3, 2), uniform(f64, 3, 2), [-1, -3], [2, 0], axis=1)
op("QuantizeAndDequantizeV4Grad", "shapes_differ", f32([1]), TIES, -1, 2, error=True)
