from assay.ir.elements import f32, i1, i8, i32, i64, string, ui8
from recorder.cases.tfl._quantized import STORAGES, anything, drawn, like, spanning
from recorder.tfl import const, op
from recorder.values import ramp

for t in (f32, i64, i1):
    op("concatenation", f"{t}", ramp(t, 2, 1), ramp(t, 2, 0), ramp(t, 2, 2, start=4), axis=-1)
for t in STORAGES:
    x = drawn(t, 2, 4)
    other = like(x, anything(t, 2, 4))
    op("concatenation", f"quantized_{t}", x, other, axis=0)
    op("pack", f"quantized_{t}", x, other, values_count=2, axis=1)
    op("unpack", f"quantized_{t}", x, result=[x, x], num=2, axis=0)
    op("split", f"quantized_{t}", const(1), x, result=[x, x], num_splits=2)
    op("slice", f"quantized_{t}", x, const([1, 1]), const([1, 2]))
    op("strided_slice", f"quantized_{t}", x, const([0, 3]), const([2, 0]), const([1, -2]))
op("concatenation", "rescales_uint8", drawn(ui8, 1000, width=3), drawn(ui8, 1000, width=9), result=spanning(ui8, 8))

op("pack", "last_axis", ramp(f32, 2), ramp(f32, 2, start=3), ramp(f32, 2, start=5), values_count=3, axis=-1)
op("pack", "scalars", 1, 2, values_count=2)
op("unpack", "last_axis", ramp(i32, 2, 3), result=[i32] * 3, num=3, axis=-1)
op("split", "last_axis", -1, ramp(f32, 2, 6), result=[f32] * 3, num_splits=3)
op("split", "uneven", 0, ramp(f32, 3), result=[f32] * 2, num_splits=2, error=True)
op("split_v", "rest", ramp(f32, 2, 6), [1, -1, 0], 1, result=[f32] * 3, num_splits=3)
op("split_v", "quantized", x := drawn(i8, 5), const([2, 3]), const(0), result=[x, x], num_splits=2)
op("split_v", "wrong_total", ramp(f32, 5), [2, 2], 0, result=[f32] * 2, num_splits=2, error=True)

op("slice", "to_the_end", ramp(f32, 3, 4), i64([1, 2]), i64([-1, 1]))
op("slice", "strings", ramp(string, 4), [1], [2])
op("slice", "past_the_end", ramp(f32, 3), [2], [2], error=True)

X = ramp(f32, 3, 4, 2)
op("strided_slice", "clamps", X, [-9, 1, 0], [9, -1, 1], [2, 1, 1])
op("strided_slice", "masks", X, [1, 1, 0], [2, 2, 0], [1, -1, 1], begin_mask=2, end_mask=6, shrink_axis_mask=1)
op("strided_slice", "short", X, [-1], [0], [1], shrink_axis_mask=1)
op("strided_slice", "ellipsis_and_new_axis", X, [0, 0, 1], [0, 0, 2], [1, 1, 1], new_axis_mask=1, ellipsis_mask=2)
op("strided_slice", "masked_index", X, [2], [3], [1], begin_mask=1, shrink_axis_mask=1)
op("strided_slice", "empty", X, [2, 0, 0], [1, 4, 2], [1, 1, 1])
op("strided_slice", "offset", X, [1, -3, 0], [2, 2, 1], [1, 1, 1], offset=True)
op("strided_slice", "offset_backward", ramp(f32, 8), [5], [-3], [-1], offset=True)
op("strided_slice", "zero_stride", X, [0], [1], [0], error=True)

op("dynamic_update_slice", "inside", ramp(f32, 3, 4), ramp(f32, 2, 2, start=20), [1, 1], on="optimized")
op("dynamic_update_slice", "moves_the_start", ramp(i32, 3, 4), ramp(i32, 2, 2, start=20), [5, -1], on="optimized")
