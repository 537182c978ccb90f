"""Tensors made from a shape and a few scalars."""

from math import inf, nan

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, f32, f64, i1, i32, i64, string, ui8
from recorder.tf import op
from recorder.values import ramp

for t in (i1, *INTEGERS, *FLOATS, *COMPLEX, string):
    op("Fill", f"{t}", [2, 1], ramp(t))
    op("ZerosLike", f"{t}", ramp(t, 2))
    op("Empty", f"{t}", [2], dtype=t, init=True)
    op("OneHot", f"{t}", [1, 0], 2, ramp(t), ramp(t, start=2))
    if t != string:
        op("OnesLike", f"{t}", ramp(t, 2))
op("Fill", "scalar", i64([]), 7)
op("Fill", "empty", [0, 3], 7)
op("Fill", "old_scalars", 2, [7])
op("Fill", "negative", [-1], 7, error=True)
op("Fill", "vector_value", [2], [7, 8], error=True)
op("ZerosLike", "not_finite", [nan, -inf], signed_zeros=True)
op("Empty", "no_elements", [0, 2], dtype=f32)
op("Empty", "negative", [-1], dtype=f32, error=True)

for axis in range(3):
    op("OneHot", f"axis_{axis}", i64([[0, 2], [-1, 3]]), 3, 1, 0, axis=axis)
op("OneHot", "scalar", ui8(1), 3, 1.0, 0.0)
op("OneHot", "no_depth", [0], 0, 1, 0)
op("OneHot", "negative_depth", [0], -1, 1, 0, error=True)
op("OneHot", "axis_below_minus_one", [0], 2, 1, 0, axis=-2, error=True)
op("OneHot", "vector_value", [0], 2, [1], 0, error=True)

for t in (i32, i64):
    op("Range", f"up_{t}", t(-3), t(7), t(3))
    op("Range", f"down_{t}", t(6), t(0), t(-2))
for t in FLOATS:
    op("Range", f"tenths_{t}", t(0), t(1), t(0.1), exact=True)
    op("Range", f"down_{t}", t(7.1), t(-3), t(-0.3), exact=True)
op("Range", "large_i64", i64(2**62), i64(2**62 + 3), i64(1))
op("Range", "empty", 3, 3, -1)
op("Range", "infinite_step", f32(0), f32(1), f32(inf))
op("Range", "old_scalars", [0], [3], [1])
op("Range", "zero_step", 0, 3, 0, error=True)
op("Range", "wrong_direction", 0, 3, -1, error=True)
op("Range", "nan", f32(0), f32(nan), f32(1), error=True)
op("Range", "endless", f32(0), f32(inf), f32(1), error=True)

for t in (f32, f64):
    op("LinSpace", f"{t}", t(0.1), t(-1), 23, exact=True)
op("LinSpace", "one", 2.0, 3.0, i64(1))
op("LinSpace", "none", 2.0, 3.0, 0, error=True)
op("LinSpace", "vector_start", [2.0], 3.0, 2, error=True)
