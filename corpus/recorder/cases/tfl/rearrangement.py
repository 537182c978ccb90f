from assay.ir.elements import f32, i8, i32, i64, string
from recorder.cases.tfl._quantized import STORAGES, anything, drawn, like
from recorder.tfl import const, op
from recorder.values import ramp

PADDINGS = [[0, 0], [1, 0], [1, 2], [0, 0]]

for kind, x in (("f32", ramp(f32, 1, 2, 4, 1)), *((f"quantized_{t}", drawn(t, 1, 2, 4, 1)) for t in STORAGES)):
    op("transpose", kind, x, const([2, 0, 3, 1]))
    op("reverse_v2", kind, x, [2])
    op("pad", kind, x, const(PADDINGS))
    op("mirror_pad", kind, x, const(PADDINGS), mode="REFLECT")
    op("space_to_batch_nd", kind, x, const([2, 3]), const([[0, 0], [1, 1]]))
for kind, x in (("f32", ramp(f32, 4, 2, 2, 4)), ("quantized", drawn(i8, 4, 2, 2, 4))):
    op("batch_to_space_nd", kind, x, const([2, 2]), const([[0, 1], [2, 0]]))
    op("space_to_depth", kind, x, block_size=2)
    op("depth_to_space", kind, x, block_size=2)

op("transpose", "negative_axes", ramp(i32, 2, 3), [-1, 0])
op("transpose", "bad_axis", ramp(i32, 2, 3), [2, 0], error=True)
op("reverse_v2", "two_axes", ramp(i32, 2, 3, 2), [-1, 1])
op("reverse_sequence", "rows", ramp(f32, 3, 4), [2, 0, 4], seq_dim=1, batch_dim=0)
op("reverse_sequence", "columns", ramp(i32, 3, 2), i64([3, 1]), seq_dim=0, batch_dim=1)
op("reverse_sequence", "too_long", ramp(f32, 1, 2), [3], seq_dim=1, batch_dim=0, error=True)
op("tile", "strings", ramp(string, 1, 2), [2, 2])
op("tile", "quantized", drawn(i8, 2, 2), i64([1, 3]))
op("pad", "long_paddings", ramp(i64, 2), i64([[2, 1]]))
op("pad", "negative", ramp(f32, 3), [[-1, 0]], error=True)
op("padv2", "f32", ramp(f32, 2, 2), [[1, 0], [0, 2]], -7.0)
op("padv2", "quantized", x := drawn(i8, 3), const([[1, 2]]), like(x, anything(i8)))
op("mirror_pad", "symmetric", ramp(i32, 2, 3), [[2, 1], [0, 3]], mode="SYMMETRIC")
op("space_to_batch_nd", "one_axis", ramp(f32, 1, 5, 2), [3], [[1, 0]])
op("space_to_batch_nd", "uneven", ramp(f32, 1, 5, 2), [3], [[0, 0]], error=True)
op("batch_to_space_nd", "one_axis", ramp(f32, 3, 2, 2), [3], [[1, 0]])
op("dilate", "gaps", ramp(f32, 2, 3), [2, 3], -1.0, on="optimized")
op("matrix_diag", "batch", ramp(f32, 2, 3))
op("matrix_diag", "quantized", drawn(i8, 3))
op("matrix_set_diag", "wide", ramp(f32, 2, 2, 3), ramp(f32, 2, 2, start=20))
