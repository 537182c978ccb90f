"""Ops that join several tensors into one, or cut one into several."""

from assay.ir.elements import bf16, c128, f32, i1, i32, i64, string
from assay.ir.mlir import single_op
from recorder.case import derived
from recorder.tf import op
from recorder.values import ramp

CUBE = ramp(i32, 2, 4, 2)

for t in (i1, bf16, f32, i64, c128, string):
    op("ConcatV2", f"{t}", [ramp(t, 2, 1), ramp(t, 2, 2, start=4)], i64(1))
    op("Pack", f"{t}", [ramp(t, 2), ramp(t, 2, start=4)], axis=1)
    op("Unpack", f"{t}", ramp(t, 2, 2), num=2, axis=1)
    op("Split", f"{t}", 1, ramp(t, 2, 2), num_split=2)
for axis in range(3):
    op("ConcatV2", f"axis_{axis}", [CUBE, -CUBE], axis - 3)
    op("Concat", f"axis_{axis}", axis, [CUBE, -CUBE])
    op("Pack", f"axis_{axis}", [CUBE[0], CUBE[1], -CUBE[0]], axis=axis - 3)
    op("Unpack", f"axis_{axis}", CUBE, num=CUBE.shape[axis], axis=axis - 3)
    op("Split", f"axis_{axis}", axis - 3, CUBE, num_split=2)

op("ConcatV2", "empty_parts", [ramp(i32, 0, 2), CUBE[0], ramp(i32, 0, 2)], 0)
op("ConcatV2", "vector_axis", [[1], [2]], [0])
op("ConcatV2", "other_axis_differs", [CUBE[0], ramp(i32, 0, 3)], 0, error=True)
op("ConcatV2", "rank_differs", [CUBE[0], ramp(i32, 2)], 0, error=True)
op("ConcatV2", "out_of_range", [[1], [2]], 1, error=True)

op("Pack", "scalars", [i32(1), i32(2)])
op("Pack", "one", [i32([1, 2])], axis=-1)
op("Pack", "empty", [i32([]), i32([])], axis=1)
op("Pack", "shapes_differ", [i32([1]), i32(1)], error=True)
op("Pack", "out_of_range", [i32(1)], axis=1, error=True)

op("Unpack", "to_scalars", [1, 2], num=2)
op("Unpack", "empty_items", ramp(i32, 2, 0), num=2)
op("Unpack", "wrong_count", [1, 2], num=3, error=True)
op("Unpack", "scalar", 1, num=1, error=True)

op("Split", "empty", 0, i32([]), num_split=3)
op("Split", "uneven", 1, CUBE, num_split=3, error=True)
op("Split", "out_of_range", 3, CUBE, num_split=2, error=True)

op("SplitV", "sizes", CUBE, i64([1, 0, 3]), 1, num_split=3)
op("SplitV", "infers", ramp(string, 5), i32([1, -1, 2]), -1, num_split=3)
op("SplitV", "infers_zero", [1, 2], i32([-1, 2]), 0, num_split=2)
op("SplitV", "too_little", CUBE, i32([1, 2]), 1, num_split=2, error=True)
op("SplitV", "too_much", CUBE, i32([5, -1]), 1, num_split=2, error=True)
op("SplitV", "two_inferred", CUBE, i32([-1, -1]), 1, num_split=2, error=True)
op("SplitV", "negative", CUBE, i32([6, -2]), 1, num_split=2, error=True)
op("SplitV", "wrong_count", CUBE, i32([2, 2]), 1, num_split=3, error=True)

# The engine rewrites this op before it runs a graph, and has no kernel that works.
PARALLEL = single_op(
    "tf.ParallelConcat", ["tensor<?x2xi32>"] * 2, ["tensor<2x2xi32>"], {"shape": "#tf_type.shape<2x2>"}
)
HOW = "each operand is one row of the result"
derived("ParallelConcat", "rows", PARALLEL, [[1, 2]], [[3, 4]], how=HOW, expect=[[[1, 2], [3, 4]]])
derived("ParallelConcat", "two_rows_in_one", PARALLEL, ramp(i32, 2, 2), ramp(i32, 0, 2), how=HOW, error=True)
