"""Sparse tensors."""

from typing import Any

from assay.ir.elements import Element, c64, f16, f32, f64, i1, i8, i32, i64, string
from recorder.tf import op
from recorder.values import ramp, uniform

ORDERED = [[0, 1], [0, 3], [2, 0], [2, 1]]
SHUFFLED = [[2, 1], [0, 3], [2, 0], [0, 1]]
NONE = ramp(i64, 0, 2)


def matrix(t: Element, indices: Any = ORDERED) -> tuple[Any, Any, Any]:
    return i64(indices), ramp(t, len(indices)), i64([3, 4])


for t in (i1, f16, string):
    op("SparseToDense", f"matrix_{t}", ORDERED, [3, 4], ramp(t, 4), ramp(t, start=8))
op("SparseToDense", "scalars", i64(2), i64([3]), 7, -1)
op("SparseToDense", "vector_of_indices", [0, 2], [3], 7, -1)
op("SparseToDense", "unchecked_order", [2, 0, 2], [3], [1, 2, 3], 0, validate_indices=False)
op("SparseToDense", "out_of_order", [2, 0], [3], 7, 0, error=True)
op("SparseToDense", "repeat", [1, 1], [3], 7, 0, error=True)
op("SparseToDense", "outside", [3], [3], 7, 0, validate_indices=False, error=True)

op("SparseReorder", "shuffled", *matrix(string, SHUFFLED))
op("SparseReorder", "empty", *matrix(f32, NONE))
op("SparseReorder", "too_few_values", ORDERED, [1], [3, 4], error=True)

op("SparseReshape", "inferred", SHUFFLED, [3, 4], [2, -1, 2])
op("SparseReshape", "empty", NONE, [0, 4], [2, -1])
op("SparseReshape", "wrong_size", ORDERED, [3, 4], [5, -1], error=True)
op("SparseReshape", "two_inferred", ORDERED, [3, 4], [-1, -1], error=True)

for axis in (0, -1):
    op("SparseConcat", f"axis_{axis % 2}", [ORDERED, [[1, 0]]], [[1, 2, 3, 4], [5]], [[3, 4], [3, 4]], concat_dim=axis)
    op("SparseSplit", f"axis_{axis % 2}", axis, *matrix(f32, SHUFFLED), num_split=2 - axis)
op(
    "SparseConcat",
    "shapes_differ",
    [ORDERED, [[1, 0]]],
    [[1, 2, 3, 4], [5]],
    [[3, 4], [2, 4]],
    concat_dim=1,
    error=True,
)
op("SparseSplit", "too_many", 0, *matrix(f32), num_split=4, error=True)

op("SparseSlice", "inside", *matrix(i32, SHUFFLED), [0, 1], [3, 2])
op("SparseSlice", "cut_to_fit", *matrix(string), [2, 1], [5, 5])
op("SparseSlice", "shape_overflows", [[0, 0]], [1.0], [2, 2**62], [0, 0], [1, 1], error=True)
op("SparseSlice", "beyond", *matrix(i32), [4, 0], [1, 2])
op("SparseSliceGrad", "inside", [5.0, 6.0], ORDERED, [0, 1], [[0, 0], [2, 0]])

op("SparseFillEmptyRows", "ordered", *matrix(f32), -1)
op("SparseFillEmptyRows", "rows_keep_their_order", *matrix(string, SHUFFLED), "x")
op("SparseFillEmptyRows", "no_entries", *matrix(i32, NONE), 7)
op("SparseFillEmptyRows", "no_rows", NONE, i32([]), [0, 2], 7)
op("SparseFillEmptyRows", "row_outside", [[3, 0]], [1], [3, 4], 0, error=True)
op("RaggedFillEmptyRows", "with_gaps", [0, 0, 2], [1, 2, 3], 4, -1)
for name in ("SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad"):
    op(name, "two_filled", [3, 0], uniform(f32, 4))
    op(name, "outside", [2], ramp(f32, 2), error=True)

OTHER = [[0, 3], [1, 1], [2, 1]]
for t, real in ((i8, i8), (f32, f32), (c64, f32)):
    op("SparseAdd", f"threshold_{t}", *matrix(t), OTHER, t([-2, 0, 1]), [3, 4], real(2))
op("SparseAdd", "one_empty", *matrix(f64, NONE), *matrix(f64), f64(0))
op("SparseAdd", "shapes_differ", *matrix(i32), OTHER, [1, 2, 3], [3, 5], 0, error=True)
op("SparseAddGrad", "dropped_entry", ramp(f32, 4), ORDERED, OTHER, [[0, 1], [1, 1], [2, 0], [2, 1]])
for name in ("SparseSparseMaximum", "SparseSparseMinimum"):
    op(name, "absent_is_zero", *matrix(f32), OTHER, [5.0, -1.0, 2.0], [3, 4])
    op(name, "shapes_differ", *matrix(i32), OTHER, [1, 2, 3], [3, 5], error=True)

op("SparseTensorDenseAdd", "repeats", [[0, 1], [0, 1]], [10, 20], [2, 2], ramp(i32, 2, 2))
op("SparseTensorDenseAdd", "outside", [[0, 2]], [10], [2, 2], ramp(i32, 2, 2), error=True)
for name in ("SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv"):
    op(name, "shape_overflows", [[0, 0]], [1.0], [2, 2**62], [2.0], error=True)
    op(name, "row", *matrix(f32), uniform(f32, 4))
    op(name, "column", *matrix(i32, SHUFFLED), [[-2], [0], [3]])
    op(name, "sparse_does_not_broadcast", *matrix(i32), ramp(i32, 2, 1, 1), error=True)
op("SparseDenseCwiseDiv", "by_zero", *matrix(f32), 0.0, error=True)
op("SparseDenseCwiseDiv", "by_denormal", *matrix(f32), 1e-40, error=True)

op("SparseTensorDenseMatMul", "integers", *matrix(i32, SHUFFLED), ramp(i32, 4, 2))
op("SparseTensorDenseMatMul", "halves", i32(ORDERED), uniform(f16, 4), [3, 4], uniform(f16, 4, 2))
op("SparseTensorDenseMatMul", "adjoints", *matrix(c64), uniform(c64, 2, 3), adjoint_a=True, adjoint_b=True)
op("SparseTensorDenseMatMul", "mismatch", *matrix(f32), ramp(f32, 3, 2), error=True)
op("SparseTensorDenseMatMul", "outside", *matrix(f32, [[0, 4]]), ramp(f32, 4, 2), error=True)

for name in ("SparseReduceSum", "SparseReduceSumSparse", "SparseReduceMax", "SparseReduceMaxSparse"):
    op(name, "rows", SHUFFLED, [-1, -2, -3, 4], [3, 4], [-1])
    op(name, "columns_kept", *matrix(f32), 0, keep_dims=True)
    op(name, "all", *matrix(i8), [0, 1])
    op(name, "no_axes", *matrix(i32, SHUFFLED), i32([]))
    op(name, "bad_axis", *matrix(i32), [2], error=True)
    op(name, "largest_shape", [[0, 0], [1, 1]], [1.0, 2.0], [2, 2**62 - 1], [1])
    op(name, "shape_overflows", [[0, 0], [1, 1]], [1.0, 2.0], [2, 2**62], [1], error=True)
op("SparseReduceMax", "no_entries", *matrix(f32, NONE), [0, 1])

op("SparseSoftmax", "rows", ORDERED, uniform(f32, 4), [3, 4])
op("SparseSoftmax", "shuffled", SHUFFLED, uniform(f64, 4), [3, 4])
op("SparseSoftmax", "shape_overflows", [[0, 0]], [1.0], [2, 2**62], error=True)
op("SparseSoftmax", "vector", [[0]], [1.0], [2], error=True)
