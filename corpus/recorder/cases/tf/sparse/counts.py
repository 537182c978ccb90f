"""Counts into sparse tensors, and salted crosses."""

from assay.ir.elements import f32, f64, i32, i64, string
from recorder.tf import op

VALUES = [4, 1, 4, 0, 9, 1]
PLACES = i64([[0, 0], [0, 1], [0, 3], [2, 0], [2, 1], [2, 2]])

for name, weights, options in (
    ("plain", i64([]), {"binary_output": False}),
    ("binary", f32([]), {"binary_output": True, "minlength": 12}),
    ("weighted", f64([0.5, 1, 2, 3, 4, -1]), {"binary_output": False, "maxlength": 5}),
):
    op("DenseCountSparseOutput", f"vector_{name}", i32(VALUES), weights, **options)
    op("DenseCountSparseOutput", f"matrix_{name}", i64(VALUES).reshape(2, 3), weights.reshape(2, -1), **options)
    op("SparseCountSparseOutput", name, PLACES, i32(VALUES), [4, 4], weights, **options)
    op("RaggedCountSparseOutput", name, [0, 3, 3, 6], i32(VALUES), weights, **options)
op("DenseCountSparseOutput", "negative", [1, -1], i32([]), binary_output=False, error=True)
op("SparseCountSparseOutput", "vector", PLACES[:3, 1:], [2, 2, 0], [4], i32([]), binary_output=False)
op("SparseCountSparseOutput", "outside", PLACES, VALUES, [2, 4], i32([]), binary_output=False, error=True)

COLUMNS = ([PLACES, PLACES], [string(list("abcdef")), i64([2**40 + 1, *VALUES[1:]])], [[3, 4], [3, 4]])
op("SparseCrossHashed", "fast", *COLUMNS, [i64([[5], [6], [7]])], 0, False, [1, 2])
op("SparseCrossHashed", "strong", *COLUMNS, [string([["x"], ["y"], ["z"]])], 1000, True, [137, 173])
