import numpy as np

from assay.engines.tfl.engine import Kernels
from assay.ir.elements import f32, i1, i8, i16, i32, i64, ui8
from recorder.cases.tfl._quantized import STORAGES, drawn, like, spanning
from recorder.tfl import const, op
from recorder.values import ramp, uniform

for name in ("sum", "mean", "reduce_prod", "reduce_max", "reduce_min"):
    for t in (f32, i32, i64):
        op(name, f"two_axes_{t}", uniform(t, 2, 3, 2), const([0, -1]))
    op(name, "repeated_axis_kept", uniform(f32, 2, 3), [1, -1, 1], keep_dims=True)
    op(name, "no_axes", uniform(f32, 2, 3), const(i32([])))
    op(name, "scalar", 2.5, const(0))
    op(name, "empty", uniform(f32, 2, 0), const([1]))
    op(name, "special", f32([[np.nan, 1], [1, np.nan], [-np.inf, -np.inf], [np.inf, np.inf]]), const([1]))
    op(name, "bad_axis", uniform(f32, 2, 3), [2], error=True)
for t in STORAGES:
    op("mean", f"quantized_{t}", drawn(t, 1, 3, 1, 1000), const([1, 2]), result=spanning(t, 6), keep_dims=True)
    op("mean", f"quantized_{t}_same_type", drawn(t, 4, 250), const([0]))
    op("mean", f"quantized_{t}_long", drawn(t, 3, 333), const([1]), result=spanning(t, 3))
    on: Kernels = "optimized" if t is i8 else "reference"
    if t is not i16:
        op("sum", f"quantized_{t}", drawn(t, 3, 1000), const([0]), result=spanning(t, 14), on=on)
    op("sum", f"quantized_{t}_same_type", drawn(t, 2, 40), const([0]), on=on)
    op("reduce_max", f"quantized_{t}", drawn(t, 3, 4), const([1]))
    op("reduce_min", f"quantized_{t}", drawn(t, 3, 4), const([0]))
for t in (i8, i16):
    op("reduce_prod", f"quantized_{t}", drawn(t, 3, 600, width=4), const([0]), result=spanning(t, 8))
for name in ("reduce_all", "reduce_any"):
    op(name, "rows", [[True, True], [True, False], [False, False]], const([1]))
    op(name, "empty", ramp(i1, 0, 2), const([0]), keep_dims=True)

for name in ("arg_max", "arg_min"):
    for t in (i32, i64):
        op(name, f"ties_to_{t}", i32([[1, 3, 3, 1], [0, 0, 0, 0]]), const(-1), result=t, output_type=t)
    op(name, "middle_axis", uniform(f32, 2, 3, 2), i64([1]), result=i32, output_type=i32)
    op(name, "nan", f32([[np.nan, 1, 2], [1, np.nan, 2], [2, np.nan, 1]]), const(1), result=i32, output_type=i32)
    op(name, "booleans", [[False, True], [True, False]], const(0), result=i32, output_type=i32)
    for t in (i8, ui8):
        op(name, f"quantized_{t}", drawn(t, 3, 5), const(1), result=i32, output_type=i32)

for t in (f32, i32, i64):
    op("cumsum", f"{t}", uniform(t, 2, 3), -1, on="optimized")
op("cumsum", "exclusive_reverse", ramp(f32, 3, 2), 0, exclusive=True, reverse=True, on="optimized")

op("topk_v2", "ties", f32([[1, 3, 3, 2], [0, 0, 0, 0]]), 3, result=[f32, i32])
op("topk_v2", "short_indices", i64([5, -1, 7]), const(i16(2)), result=[i64, i16])
op("topk_v2", "too_many", f32([1, 2]), 3, result=[f32, i32], error=True)
for t in STORAGES:
    op("topk_v2", f"quantized_{t}", x := drawn(t, 2, 6), const(2), result=[like(x, t), i32])
