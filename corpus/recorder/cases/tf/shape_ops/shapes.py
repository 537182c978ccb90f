"""Ops that read shapes, compute on them, or change nothing but the shape."""

from assay.ir.elements import bf16, c128, f32, i1, i32, i64, string
from recorder.tf import op
from recorder.values import ramp

MATRIX = ramp(i32, 2, 3)

for label, x in {"scalar": f32(1), "empty": ramp(string, 2, 0), "matrix": MATRIX}.items():
    op("Rank", label, x)
    for t in (i32, i64):
        op("Shape", f"{label}_{t}", x, out_type=t)
        op("Size", f"{label}_{t}", x, out_type=t)
op("Shape", "does_not_fit", ramp(i32, 0, 2**31), error=True)
op("Shape", "fits_i64", ramp(i32, 0, 2**31), out_type=i64)
op("ShapeN", "several", [MATRIX, i32(1), ramp(i32, 0)], out_type=i64)

op("EnsureShape", "partial", MATRIX, shape=[None, 3])
op("EnsureShape", "unranked", MATRIX, shape=None)
op("EnsureShape", "wrong_size", MATRIX, shape=[None, 2], error=True)
op("EnsureShape", "wrong_rank", MATRIX, shape=[None], error=True)

for t in (i1, bf16, c128, string):
    op("Reshape", f"{t}", ramp(t, 2, 2), i64([4]))
    op("BroadcastTo", f"{t}", ramp(t, 2, 1), i64([2, 2, 2]))
op("Reshape", "infers", MATRIX, [3, -1, 1])
op("Reshape", "to_scalar", [[7]], i32([]))
op("Reshape", "scalar_size", MATRIX, 6)
op("Reshape", "infers_zero", ramp(i32, 0, 6), [2, -1])
op("Reshape", "infers_beside_zero", ramp(i32, 0, 6), [-1, 0, 2])
op("Reshape", "wrong_size", MATRIX, [4], error=True)
op("Reshape", "not_divisible", MATRIX, [4, -1], error=True)
op("Reshape", "rounds_down_beside_zero", ramp(i32, 0, 6), [-1, 0, 4])
op("Reshape", "zero_of_something", MATRIX, [0, -1], error=True)
op("Reshape", "two_inferred", MATRIX, [-1, -1], error=True)
op("Reshape", "negative", MATRIX, [-2, -3], error=True)
op("Reshape", "matrix_of_sizes", MATRIX, [[6]], error=True)

for label, axis in {"first": i32(0), "last": i64(-1), "minus_rank": i32(-3), "in_a_matrix": i32([[1]])}.items():
    op("ExpandDims", label, MATRIX, axis)
op("ExpandDims", "out_of_range", MATRIX, 3, error=True)
op("ExpandDims", "two_axes", MATRIX, [0, 1], error=True)

op("Squeeze", "all", ramp(i32, 1, 2, 1))
op("Squeeze", "listed", ramp(i32, 1, 2, 1, 1), squeeze_dims=[-1, 0, 0])
op("Squeeze", "to_scalar", ramp(string, 1, 1))
op("Squeeze", "not_one", MATRIX, squeeze_dims=[0], error=True)
op("Squeeze", "out_of_range", [1], squeeze_dims=[1], error=True)

op("BroadcastTo", "to_empty", [1], [2, 0])
op("BroadcastTo", "from_empty", i32([]), [2], error=True)
op("BroadcastTo", "lower_rank", MATRIX, [3], error=True)
op("BroadcastTo", "shrinks", MATRIX, [1, 3], error=True)
op("BroadcastTo", "negative", [1], [-1], error=True)
op("BroadcastTo", "scalar_shape", [1], 2, error=True)

PAIRS = {
    "equal": ([1, 2], [1, 2]),
    "both": ([2, 1, 1], [1, 3]),
    "only_ones": ([1], [1, 1]),
    "scalar": ([], [2, 1]),
    "zero": ([0, 1], [1, 1]),
}
for name in ("BroadcastArgs", "BroadcastGradientArgs"):
    for label, (a, b) in PAIRS.items():
        op(name, label, i32(a), i32(b))
    op(name, "i64", i64([2**40, 1]), i64([5]))
    op(name, "incompatible", [2], [3], error=True)
    op(name, "scalar_operand", 2, [2], error=True)

op("ConcatOffset", "last_axis", -1, [[2, 3], [2, 4], [2, 1]])
op("ConcatOffset", "i64", 0, [i64([2, 3]), i64([5, 3])])
op("ConcatOffset", "other_axis_differs", 0, [[2, 3], [2, 4]], error=True)
op("ConcatOffset", "rank_differs", 0, [[2, 3], [2]], error=True)
op("ConcatOffset", "out_of_range", 2, [[2, 3], [2, 3]], error=True)

op("DataFormatDimMap", "default", [[-4, -3, -2, -1], [0, 1, 2, 3]])
op("DataFormatDimMap", "five", i64([-5, 1, 2, 3, 4, 5]), src_format="NDHWC", dst_format="NCDHW")
op("DataFormatDimMap", "other_letters", 0, src_format="NHWC", dst_format="NCHX", error=True)
op("DataFormatVecPermute", "default", [1, 2, 3, 4])
op("DataFormatVecPermute", "pairs", ramp(i64, 5, 2), src_format="NCDHW", dst_format="NDHWC")
op("DataFormatVecPermute", "spatial", [1, 2], src_format="NHWC", dst_format="WNCH")
op("DataFormatVecPermute", "spatial_pairs", ramp(i32, 3, 2), src_format="NDHWC", dst_format="WNDCH")
op("DataFormatVecPermute", "wrong_length", [1, 2, 3], error=True)
op("DataFormatVecPermute", "triples", ramp(i32, 4, 3), error=True)
