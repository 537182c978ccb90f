from assay.ir.elements import f32, i1, i4, i8, i16, i32, i64, string
from recorder.cases.tfl._quantized import drawn, weights
from recorder.tfl import const, op
from recorder.values import ramp, uniform

for kind, x in (("f32", ramp(f32, 3, 2)), ("i1", ramp(i1, 3, 2)), ("quantized", drawn(i8, 3, 2))):
    op("gather", kind, x, [[1, 0], [1, 1]], axis=-1)
    op("gather_nd", kind, x, i64([[2, 1], [0, 0]]))
op("gather", "strings", ramp(string, 3), i16([2, 0]))
op("gather", "batch", ramp(f32, 2, 3, 2), [[2, 0], [1, 1]], axis=1, batch_dims=1)
op("gather", "negative", ramp(f32, 3), [-1], error=True)
op("gather", "too_large", ramp(f32, 3), [3], error=True)
op("gather_nd", "rows", ramp(i32, 3, 2), [[[2]], [[0]]])
op("gather_nd", "too_large", ramp(f32, 3, 2), [[3, 0]], error=True)

op("embedding_lookup", "f32", [2, 0], const(ramp(f32, 3, 2, 2)), result=f32)
op("embedding_lookup", "quantized", [2, 0], table := weights(i8, 3, 4), result=table)
op("embedding_lookup", "hybrid", [2, 0], weights(i8, 3, 4), result=f32)
op("embedding_lookup", "hybrid_per_row", [2, 0, 2], weights(i8, 3, 4, axis=0), result=f32)
op("embedding_lookup", "hybrid_int4", [2, 0], weights(i4, 3, 4, axis=0), result=f32)
op("embedding_lookup", "too_large", [3], const(ramp(f32, 3, 2)), result=f32, error=True)

for t in (f32, i32, i1):
    op("scatter_nd", f"repeats_{t}", [[2], [0], [2]], ramp(t, 3, 2), const([4, 2]), result=t)
    op("one_hot", f"{t}", [[2, -1], [0, 3]], 3, ramp(t), ramp(t, start=2), result=t, axis=1)
    op("where", f"{t}", t([[0, 1, 0], [1, 0, 1]]), result=i64)
op("scatter_nd", "too_large", [[4]], f32([1]), const([4]), result=f32, error=True)
op("one_hot", "last_axis", i64([1, 0]), const(2), 1.0, 0.0, result=f32, axis=-1)
op("where", "none", [False, False], result=i64)

op("sparse_to_dense", "matrix", [[0, 1], [2, 0]], [3, 2], f32([5, 6]), -1.0, result=f32)
op("sparse_to_dense", "long_indices", i64([[3], [1]]), i64([4]), [7, 9], 0, result=i32)
op("sparse_to_dense", "vector", [2, 0], [4], [7, 8], 0, result=i32)

for t in (f32, i32):
    op("segment_sum", f"{t}", uniform(t, 4, 2), [0, 0, 1, 2], on="optimized")
    for fold in ("max", "min", "prod", "sum"):
        op(f"unsorted_segment_{fold}", f"{t}", uniform(t, 2, 2, 2), [[2, -1], [0, 2]], 4)
op("segment_sum", "gap", ramp(f32, 2), [0, 2], on="optimized", error=True)
op("unsorted_segment_sum", "too_large", ramp(f32, 2), [0, 2], 2, error=True)

op("unique", "f32", f32([2, 1, 2, 0, 1]), result=[f32, i32], idx_out_type=i32)
op("unique", "long_indices", i8([2, 1, 2]), result=[i8, i64], idx_out_type=i64)
