"""Elementwise transcendental functions."""

import math
from math import inf, nan

from assay.ir.elements import COMPLEX, FLOATS, c64, f32, i8, i32, i64, ui8
from recorder.cases.stablehlo._types import quantized
from recorder.hlo import derived_op, op, typed
from recorder.values import uniform

UNARY = "exponential exponential_minus_one log log_plus_one logistic sqrt rsqrt cbrt sine cosine tan tanh"

for name in UNARY.split():
    op(name, "special_values", f32([-inf, -1, -0.0, 0, 1e-20, inf, nan]), rtol=2e-6)
    for t in FLOATS:
        op(name, f"{t}", uniform(t, 4, low=0.1))
    for t in COMPLEX if name != "cbrt" else ():
        op(name, f"{t}", uniform(t, 4, low=-2, high=2))
derived_op("cbrt", "c64", c64([-8, 8j]), how="the principal roots", expect=[c64([1 + 3**0.5 * 1j, 3**0.5 + 1j])])
op(
    "exponential",
    "accuracy",
    f32([1]),
    result_accuracy="#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>",
)

for name in ("atan2", "power"):
    op(name, "special_values", f32([0, -0.0, 0, -1, -2, -2, inf, 1, nan]), f32([0, -1, -1, inf, 3, 0.5, -inf, nan, 0]))
    for t in FLOATS:
        op(name, f"{t}", uniform(t, 4, low=0.1), uniform(t, 4))
    for t in COMPLEX:
        op(name, f"{t}", uniform(t, 4, low=-2, high=2), uniform(t, 4, low=-1, high=1))
op("power", "complex_zero", c64([0, 0, 2j]), c64([0, 2, 0]))
for t in (i8, i32, i64):
    op("power", f"{t}", t([2, -3, 0, 1, -1, -1, 2, 7]), t([5, 3, 0, -4, -3, -2, -1, 30]))
op("power", "ui8", ui8([3, 0]), ui8([7, 0]))

derived_op(
    "sqrt",
    "quantized",
    typed(i8([8, 18]), quantized(0.5)),
    result=quantized(0.25, 3),
    how="the roots of 4 and 9 are 8 and 12 steps above the zero point",
    expect=[i8([11, 15])],
)

op("mhlo.erf", "mhlo_f32", f32([-0.75, 0, 0.5]))
for name in ("acos", "acosh", "asin", "asinh", "atanh", "cosh", "sinh"):
    points = [1, 2.5] if name == "acosh" else [-0.75, 0.5]
    values = f32([getattr(math, name)(point) for point in points])
    derived_op(f"mhlo.{name}", "mhlo_f32", f32(points), how=f"Python's math.{name}, rounded", expect=[values])
