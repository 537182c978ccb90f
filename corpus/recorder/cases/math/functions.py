"""The functions of floats of every type, on corner values, and those of integers."""

import numpy as np

from assay.ir.elements import FLOATS, f8E5M2, f16, f32, f64, i1, i4, i8, i32, i64
from recorder import upstream
from recorder.case import Checks
from recorder.compiled import op
from recorder.corners import EVERY_FLOAT, corners, drawn, pairs, payloads

EXACT: Checks = {"exact": True, "signed_zeros": True}
APPROXIMATE = (
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2"),
    *("expm1", "log", "log10", "log1p", "log2", "rsqrt", "sin", "sinh", "tan", "tanh"),
)

for t in EVERY_FLOAT:
    x = corners(t)
    for name in ("absf", "ceil", "floor", "round", "roundeven", "sqrt", "trunc"):
        op(f"math.{name}", f"{t}", [x], **EXACT)
    for name in ("isfinite", "isinf", "isnan", "isnormal"):
        op(f"math.{name}", f"{t}", [x], [i1])
    signed = ~np.isnan(f64(pairs(t)[1]))  # A case's literal keeps a NaN's sign, but numpy's conversions need not.
    op("math.copysign", f"{t}", [side[signed] for side in pairs(t)], **EXACT)
    # MLIR's expansion gives the upper bound whatever the value.
    bounds = [t([-1] * len(x)), t([1.5] * len(x))]
    upstream.op("math.clampf", f"{t}", [x, *bounds], [t(np.clip(f64(x), -1, 1.5))], **EXACT)

    # A product that cancels, then products at a tie that the smallest of addends decides.
    eps, least, most = float(t.limits.eps), float(t.limits.smallest_subnormal), float(t.limits.max)
    hard = [(1 + eps, 1 - eps, -1), (most, 2, -most), (0, -1, 0), (least, -least, 0), (np.inf, 0, 1)]
    hard += [(1 + odd * eps, 1.5, side * least) for odd in (1, 3) for side in (-1, 1)]
    op("math.fma", f"{t}", [np.concatenate([t(f64(hard)[:, k]), drawn(t, f"fma {k}")]) for k in range(3)], **EXACT)

    for name in APPROXIMATE:
        op(f"math.{name}", f"{t}", [x], signed_zeros=True)
    op("math.powf", f"{t}", pairs(t), signed_zeros=True)
    # The angle of a subnormal lies just beside a tie, and in f32 on it.
    close: Checks = {"signed_zeros": True}
    if t.limits.bits == 8:
        close["atol"] = float(t.limits.smallest_subnormal)
    op("math.atan2", f"{t}", pairs(t), **close)
    op("math.sincos", f"{t}", [x], [t, t], signed_zeros=True)
    bases, exponents = (
        [-2, 2, np.nan, -0.0, -0.0, 1.5, -1, -1, -1],
        [3, -2, 0, 3, -3, 2, 2**53 + 1, 2**63 - 1, -(2**63)],
    )
    op("math.fpowi", f"{t}", [t(f64(bases)), i64(exponents)], **EXACT)

for t in (*FLOATS, f8E5M2):
    op("math.absf", f"payloads_{t}", [payloads(t)], as_bits=True)
for t in (f16, f32, f64):
    op("math.copysign", f"payloads_{t}", [payloads(t), np.roll(payloads(t), 1)], as_bits=True)
op("math.fpowi", "narrow_exponent", [f32([-2, 2]), i8([3, -2])], exact=True)

op("math.ipowi", "wraps", [i8([-2, 3, 0, 5]), i8([3, 5, 0, 1])])
op("math.ipowi", "negative_powers", [[1, -1, -1, 2], [-3, -3, -2, -1]])
upstream.op("math.ipowi", "reciprocal_of_zero", [[0], [-1]], [[0]], undefined=True)
for t in (i4, i32, i64):
    for name in ("absi", "ctlz", "cttz", "ctpop"):
        op(f"math.{name}", f"{t}", [t([0, 6, -1, t.limits.min])])
