"""Reductions along axes, and scans."""

from math import inf, nan

import numpy as np
import tensorflow as tf

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, bf16, c64, f16, f32, f64, i1, i8, i16, i32, i64, ui8, ui16
from recorder.tf import op, program
from recorder.values import extremes, ramp, uniform

NUMBERS = INTEGERS + FLOATS + COMPLEX
NOT_FINITE = f32([[1, nan, 2], [inf, 1, -inf], [inf, 0, 1], [-inf, -inf, -inf]])
REDUCTIONS = {
    **dict.fromkeys(("Sum", "Prod", "Mean", "EuclideanNorm"), NUMBERS),
    **dict.fromkeys(("Max", "Min"), INTEGERS + FLOATS),
    **dict.fromkeys(("All", "Any"), (i1,)),
}
for name, types in REDUCTIONS.items():
    for t in types:
        op(name, f"{t}", uniform(t, 2, 3, low=0.5), 1)
        op(name, f"nothing_{t}", ramp(t, 0, 2), 0)
    t = i1 if i1 in types else i32
    for axes in ([], [0], [-1], [1, 2], [2, 0], [0, 1, 2]):
        label = "_".join(map(str, axes)).replace("-", "minus") or "none"
        op(name, f"axes_{label}", uniform(t, 2, 3, 2), i64(axes), keep_dims=len(axes) == 2)
    op(name, "scalar", t(1), i32([]))
    op(name, "matrix_of_axes", uniform(t, 2, 2, 2), [[0], [2]])
    op(name, "empty_result", ramp(t, 0, 2), 1)
    op(name, "repeated_axis", ramp(t, 2), [0, -1], error=True)
    op(name, "axis_out_of_range", ramp(t, 2), 1, error=True)
    op(name, "axis_of_a_scalar", t(1), 0, error=True)
    if f32 in types:
        op(name, "not_finite", NOT_FINITE, 1)
        op(name, "not_finite_columns", NOT_FINITE.T, 0)
op("Sum", "wraps", i8([100, 100]), 0)
op("Sum", "i64_is_exact", i64([2**62, 1, 1]), 0)
op("Sum", "one_element_is_copied", [[-0.0], [1e-40]], 1, exact=True, signed_zeros=True)
op("Prod", "wraps", i16([300, 300]), 0)
op("Prod", "flushes", [1e-40, 1e30], 0)
op("Max", "flushes", [1e-40, -1.0], 0, exact=True)
op("Mean", "toward_zero", [[-7, 0], [7, 0]], 1)
for t in (i8, ui8, i16, ui16, i32):
    op("Mean", f"does_not_wrap_{t}", t([t.limits.max] * 3), 0)
op("EuclideanNorm", "overflows", [1e30, 1e30], 0)
op("EuclideanNorm", "negative_element", [-3.0], i32([]))


def long_sums(x: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """Long enough for each path of the summing tree, and for a sum in index order to lose digits."""
    wide = tf.tile(x, [20011, 1])
    return tf.reduce_sum(tf.transpose(wide), 1), tf.reduce_sum(wide[:301], 0), tf.reduce_max(tf.reshape(wide, [-1]))


program("Sum", "long", long_sums, f32([[0.1, 1.7, -0.3]]), rtol=2e-5)

for t in FLOATS:
    op("L2Loss", f"{t}", uniform(t, 2, 2))
op("L2Loss", "empty", f32([]))
op("L2Loss", "scalar", 3.0)

for name in ("ArgMax", "ArgMin"):
    for t in (i1, *INTEGERS, *FLOATS):
        op(name, f"{t}", uniform(t, 2, 4), 1, output_type=i64)
    for axis in range(3):
        op(name, f"ties_{axis}", uniform(i32, 2, 3, 4, low=0, high=1), i64(axis - 3), output_type=i32)
    op(name, "nan", [[nan, 1, 2], [1, nan, 0], [nan, nan, nan], [nan, -inf, inf]], 1, output_type=i64)
    op(name, "infinities", [extremes(f32)[:2], extremes(f32)[[9, 8]]], 1, output_type=i64)
    op(name, "denormals", [[1e-40, 2e-40], [2e-40, 1e-40]], 1, output_type=i64)
    op(name, "empty_result", ramp(f32, 0, 2), 1, output_type=i64)
    op(name, "empty_axis", ramp(f32, 0, 2), 0, output_type=i64, error=True)
    op(name, "vector_axis", [1.0], [0], output_type=i64, error=True)
    op(name, "scalar", 1.0, 0, output_type=i64, error=True)
for t in (i16, ui16):
    op("ArgMax", f"gives_{t}", [1, 3, 2], 0, output_type=t)

for name, types in {"Cumsum": NUMBERS, "Cumprod": NUMBERS, "CumulativeLogsumexp": FLOATS}.items():
    for t in types:
        op(name, f"{t}", uniform(t, 5, low=0.5), 0, exact=t in FLOATS and name != "CumulativeLogsumexp")
    for exclusive, reverse in np.ndindex(2, 2):
        x = uniform(f64, 2, 3, 2)
        op(name, f"middle_{exclusive}_{reverse}", x, i64(-2), exclusive=bool(exclusive), reverse=bool(reverse))
    op(name, "not_finite", NOT_FINITE[3:] if name == "CumulativeLogsumexp" else NOT_FINITE, 1)
    op(name, "empty", ramp(f32, 2, 0), 1)
    op(name, "axis_out_of_range", [1.0], 1, error=True)
    op(name, "vector_axis", [1.0], [0], error=True)
op("Cumsum", "rounds_each_step_f16", f16([2048, 1, 1, 1]), 0, exact=True)
op("Cumsum", "rounds_each_step_bf16", bf16([256, 1, 1, 1]), 0, exact=True)
op("Cumprod", "exclusive_complex", c64([1j, 2, 3]), 0, exclusive=True)
op("CumulativeLogsumexp", "large", [1000.0, 1000.0, -1000.0], 0)
