from assay.ir.elements import f32, i1, i8, i32, i64, string
from recorder.cases.tfl._quantized import drawn
from recorder.tfl import const, op
from recorder.values import ramp

for t in (i32, i64):
    op("shape", f"{t}", ramp(f32, 2, 0, 3), result=t, out_type=t)
    op("broadcast_args", f"{t}", t([2, 1, 3]), t([4, 1]))
    op("range", f"down_{t}", t(7), t(-2), t(-3))
    op("zeros_like", f"{t}", ramp(t, 2, 2))
op("rank", "quantized", drawn(i8, 2, 1, 3), result=i32)
op("range", "floats", 0.5, 2.0, 0.1)
op("range", "empty", 3, 3, 1)
op("range", "wrong_way", 3, 1, 1, error=True)
op("range", "no_step", 1, 3, 0, error=True)

for kind, x in (("f32", ramp(f32, 2, 1, 3)), ("i1", ramp(i1, 2, 1, 3)), ("quantized", drawn(i8, 2, 1, 3))):
    op("reshape", kind, x, [3, -1])
    op("expand_dims", kind, x, -1)
    op("squeeze", kind, x)
    op("broadcast_to", kind, x, [2, 2, 2, 3])
op("reshape", "to_scalar", string(["a"]), const(i32([])))
op("reshape", "zero_and_unknown", ramp(f32, 0, 6), [-1, 0, 2])
op("reshape", "empty_unknown", ramp(f32, 0, 6), [-1, 2])
op("reshape", "wrong_size", ramp(f32, 2, 3), [4, -1], error=True)
op("expand_dims", "bad_axis", ramp(f32, 2), 2, error=True)
op("squeeze", "listed", ramp(f32, 1, 2, 1, 1), squeeze_dims=[0, -1])
op("broadcast_to", "does_not_fit", ramp(f32, 2, 3), [3, 3], error=True)

for t in (f32, i64, i1, string):
    op("fill", f"{t}", [2, 3], const(ramp(t)), result=t)
op("fill", "quantized", i64([3]), x := drawn(i8), result=x)
op("fill", "negative", [-1], 1.0, result=f32, error=True)
