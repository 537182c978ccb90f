"""The functions of floats, as numpy computes them in f64, and those of integers."""

import math
from math import inf, nan

import numpy as np

from assay.ir.elements import FLOATS, f16, f32, f64, i1, i4, i8, i32, i64
from recorder.upstream import op

POINTS = [-inf, -2.5, -0.5, -0.0, 1e-3, 0.5, 1, 1.5, 7.25, inf, nan]
SAME_NAME = ("cbrt", "ceil", "cos", "cosh", "exp", "exp2", "expm1", "floor", "log", "log10", "log1p", "log2")
UNARY = {
    **{name: getattr(np, name) for name in (*SAME_NAME, "sin", "sinh", "sqrt", "tan", "tanh", "trunc")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")},
    "absf": np.abs,
    "erf": np.vectorize(math.erf),
    "erfc": np.vectorize(math.erfc),
    "round": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}
BINARY = {"atan2": np.arctan2, "copysign": np.copysign, "powf": np.power}

with np.errstate(all="ignore"):
    for t in (f16, f32, f64):
        x = t(POINTS)
        y = np.roll(x, 4)
        for name, function in UNARY.items():
            op(f"math.{name}", f"{t}", [x], [t(function(f64(x)))], signed_zeros=True)
        for name, function in BINARY.items():
            op(f"math.{name}", f"{t}", [x, y], [t(function(f64(x), f64(y)))])
        op("math.sincos", f"{t}", [x], [t(np.sin(f64(x))), t(np.cos(f64(x)))])

for t in FLOATS:
    x = t([0, t.limits.smallest_subnormal, -t.limits.tiny, -inf, nan])
    op("math.isfinite", f"{t}", [x], [i1([1, 1, 1, 0, 0])])
    op("math.isinf", f"{t}", [x], [i1([0, 0, 0, 1, 0])])
    op("math.isnan", f"{t}", [x], [i1([0, 0, 0, 0, 1])])
    op("math.isnormal", f"{t}", [x], [i1([0, 0, 1, 0, 0])])
    eps = float(t.limits.eps)
    op("math.fma", f"rounds_once_{t}", [t([1 + eps]), t([1 - eps]), t([-1])], [t([-eps * eps])], exact=True)
op("math.clampf", "f32", [[-5.0, 1.5, 9.0, nan], [1.0] * 4, [2.0] * 4], [[1.0, 1.5, 2.0, nan]])
op("math.fpowi", "f32", [[-2.0, 2.0, nan], i8([3, -2, 0])], [[-8.0, 0.25, 1.0]], exact=True)

op("math.ipowi", "wraps", [i8([-2, 3, 0, 5]), i8([3, 5, 0, 1])], [i8([-8, 243 - 256, 1, 5])])
op("math.ipowi", "negative_powers", [[1, -1, -1, 2], [-3, -3, -2, -1]], [[1, -1, 1, 0]])
op("math.ipowi", "reciprocal_of_zero", [[0], [-1]], [[0]], error=True)
for t in (i4, i32, i64):
    bits, lowest = t.limits.bits, t.limits.min
    x = t([0, 6, -1, lowest])
    op("math.absi", f"{t}", [x], [t([0, 6, 1, lowest])])
    op("math.ctlz", f"{t}", [x], [t([bits, bits - 3, 0, 0])])
    op("math.cttz", f"{t}", [x], [t([bits, 1, 0, bits - 1])])
    op("math.ctpop", f"{t}", [x], [t([0, 2, bits, 1])])
