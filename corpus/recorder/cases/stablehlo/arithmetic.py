"""Elementwise arithmetic, rounding and bit operations."""

from math import inf, nan

import numpy as np

from assay.ir.elements import COMPLEX, FLOATS, f8E4M3FN, f32, f64, i1, i8
from recorder.cases.stablehlo._types import INTEGERS, SIGNED, corners, quantized
from recorder.hlo import derived_op, op, typed
from recorder.values import extremes, uniform

LEFT = f32([nan, 1, inf, -inf, 0, -0.0, 0, 5.5, -5.5, 1])
RIGHT = f32([1, nan, inf, 2, -0.0, 0, 0, -2, 2, inf])

for name in ("add", "subtract", "multiply", "divide", "remainder", "maximum", "minimum"):
    op(name, "special_values", LEFT, RIGHT, exact=True, signed_zeros=True)
    for t in (*FLOATS, f8E4M3FN):
        op(name, f"{t}", uniform(t, 4), uniform(t, 4, low=0.5), exact=True)
    for t in INTEGERS:
        op(name, f"{t}", corners(t), np.roll(corners(t), -2))
    for t in COMPLEX if name != "remainder" else ():
        op(name, f"{t}", uniform(t, 4), uniform(t, 4))

for name in ("add", "multiply", "maximum", "minimum", "and", "or", "xor"):
    op(name, "i1", i1([0, 0, 1, 1]), i1([0, 1, 0, 1]), on="interpreter")

for t in INTEGERS:
    for name in ("and", "or", "xor"):
        op(name, f"{t}", corners(t), np.roll(corners(t), 1))
    for name in ("not", "popcnt", "count_leading_zeros", "negate"):
        op(name, f"{t}", corners(t), on="interpreter" if t.limits.bits < 8 else "xla")
    amounts = t([min(n, t.limits.max) for n in (1, 1, t.limits.bits - 1, 0, t.limits.bits, 2, t.limits.max, 1)])
    for name in ("shift_left", "shift_right_logical", "shift_right_arithmetic"):
        op(name, f"{t}", corners(t), amounts, on="interpreter" if t.limits.bits < 8 else "xla")
op("not", "i1", i1([0, 1]))
op("shift_right_arithmetic", "negative_amount", i8([-8, 8]), i8([-1, -1]))

for name in ("negate", "abs", "sign", "ceil", "floor", "round_nearest_afz", "round_nearest_even", "is_finite"):
    op(name, "special_values", extremes(f32), exact=True, signed_zeros=True)
    for t in FLOATS:
        op(name, f"{t}", t([-2.5, -1.5, -0.5, 0.25, 0.5, 1.75, 2.5]), exact=True, signed_zeros=True)
for name in ("abs", "sign"):
    for t in SIGNED:
        op(name, f"{t}", corners(t))
for name in ("real", "imag", "negate", "abs", "sign"):
    for t in COMPLEX:
        op(name, f"{t}", t([3 - 4j, 0, -1e20 + 1e20j]))
for name in ("real", "imag"):
    op(name, "f32", f32([1, -2]))
for t in (f32, f64):
    op("complex", f"{t}", t([1, inf]), t([-2, nan]))

derived_op(
    "add",
    "quantized",
    typed(i8([2, 3, 127]), quantized(0.5, 1)),
    typed(i8([1, 2, 127]), quantized(0.25)),
    result=quantized(0.5, -1),
    how="0.75, 1.5 and 94.75 are 0.5, 2 and 188.5 steps; the tie goes to even and the last is clamped",
    expect=[i8([0, 2, 127])],
)
derived_op(
    "add",
    "quantized_per_axis",
    typed(i8([[1, 1], [2, 2]]), "!quant.uniform<i8:f32:1, {1.0, 2.0:1}>"),
    typed(i8([[1, 1], [1, 1]]), quantized(2.0)),
    result="!quant.uniform<i8:f32:1, {0.5, 2.0}>",
    how="the sums are [[3, 2], [4, 4]], in steps of 0.5 and 2 by column",
    expect=[i8([[6, 1], [8, 2]])],
)
