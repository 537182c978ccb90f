"""Scatters, partitions and stitches."""

import math

from assay.ir.elements import bf16, c64, f16, f32, f64, i1, i8, i32, i64, string, ui8, ui64
from recorder.tf import op
from recorder.values import ramp, uniform

for t in (i1, i8, bf16, f64, c64, string):
    op("ScatterNd", f"repeats_add_{t}", [[2], [0], [2]], ramp(t, 3, 2), [3, 2])
op("ScatterNd", "elements", i64([[[0, 1], [1, 2]]]), [[5, 6]], i64([2, 3]))
op("ScatterNd", "nothing", ramp(i32, 0, 1), f32([]), [2])
op("ScatterNd", "ignored_index", [[3], [1]], [5, 6], [2], bad_indices_policy="IGNORE")
op("ScatterNd", "negative", [[-1]], [5], [2], error=True)
op("ScatterNd", "into_empty", [[0]], [5], [0], error=True)
op("ScatterNd", "vector_of_indices", [1], [5, 6], [2, 2], error=True)
op("ScatterNd", "wrong_updates", [[0]], [[5, 6, 7]], [2, 2], error=True)
op("ScatterNdNonAliasingAdd", "repeats", [1, 2, 3], [[2], [2]], [10, 20])

for name in ("Update", "Add", "Sub", "Min", "Max"):
    for t in (i8, ui64, f16, f32):
        op(f"TensorScatter{name}", f"rows_{t}", uniform(t, 3, 2), [[2], [0], [2]], uniform(t, 3, 2), exact=True)
    op(f"TensorScatter{name}", "out_of_range", [1, 2], [[2]], [5], error=True)
for name in ("Min", "Max"):
    op(f"TensorScatter{name}", "nan", [math.nan, 1.0], [[0], [1]], [2.0, math.nan])
op("TensorScatterAdd", "wraps", ui8([250]), [[0], [0]], ui8([3, 4]))
op("TensorScatterAdd", "rounds_each_step", f16([2048]), [[0], [0]], f16([1, 1]), exact=True)
op("TensorScatterUpdate", "strings", ramp(string, 2, 2), i64([[1, 0]]), ["x"])
op("TensorScatterUpdate", "ignored_index", [1, 2], [[-1], [0]], [5, 6], bad_indices_policy="IGNORE")
op("TensorScatterUpdate", "scalar_update", [1, 2], [0], 5, error=True)

for name in ("Update", "Add", "Sub"):
    op(f"Inplace{name}", "rows_wrap_around", ramp(f32, 3, 2), [4, -1, 1], uniform(f32, 3, 2), exact=True)
    op(f"Inplace{name}", "wrong_rows", ramp(i32, 3, 2), [0], ramp(i32, 2, 2), error=True)
op("InplaceUpdate", "strings", ["a", "b"], [1], ["c"])

op("DynamicPartition", "rows", ramp(f32, 4, 2), [2, 0, 2, 0], num_partitions=3)
op("DynamicPartition", "elements", ramp(string, 2, 2), [[1, 0], [0, 1]], num_partitions=2)
op("DynamicPartition", "scalar", [1, 2], 1, num_partitions=2)
op("DynamicPartition", "out_of_range", [1, 2], [0, 2], num_partitions=2, error=True)
op("DynamicPartition", "wrong_shape", [1, 2], [0], num_partitions=2, error=True)

for name in ("DynamicStitch", "ParallelDynamicStitch"):
    op(
        name,
        "mixed_ranks",
        [2, [0, 4], [[3], [1]]],
        [ramp(f32, 2), ramp(f32, 2, 2, start=3), ramp(f32, 2, 1, 2, start=7)],
    )
    op(name, "empty", [i32([])], [ramp(i32, 0, 2)])
    op(name, "negative", [[-1, 0]], [[1, 2]], error=True)
    op(name, "rows_differ", [[0], [1]], [[[1]], [[1, 2]]], error=True)
op("DynamicStitch", "later_wins", [[0, 1], [1]], [["a", "b"], ["c"]])
op("ScatterNdNonAliasingAdd", "vector_of_one_index", [1, 2, 3], [2], [10])
