"""Gathers, and conversions between masks, positions and indices."""

import math

from assay.ir.elements import bf16, c128, f16, f32, i1, i8, i16, i32, i64, qint8, string, ui8, ui64
from recorder.tf import op
from recorder.values import ramp

op("Gather", "rows", ramp(f32, 3, 2), [[2, 0], [1, 1]])
op("Gather", "always_validates", [1, 2], [2], validate_indices=False, error=True)

for t in (i1, i8, f16, ui64, c128, string, qint8):
    op("GatherV2", f"columns_{t}", ramp(t, 2, 3), [2, 0], 1)
for t in (i16, i64):
    op("GatherV2", f"indices_{t}", ramp(i32, 3), t([[2], [0]]), i64(0))
op("GatherV2", "scalar_index", ramp(i32, 2, 3, 2), 1, -2)
op("GatherV2", "batch", ramp(i32, 2, 3), [[2, 0], [1, 1]], 1, batch_dims=1)
op("GatherV2", "batch_before_later_axis", ramp(i32, 2, 2, 3, 2), [[2, 0], [1, 1]], 2, batch_dims=1)
op("GatherV2", "batch_from_the_end", ramp(i32, 2, 1, 3), [[[2, 0]], [[1, 1]]], 2, batch_dims=-1)
op("GatherV2", "batch_is_all_of_indices", ramp(i32, 2, 3), [2, 0], 1, batch_dims=1)
op("GatherV2", "no_indices", ramp(i32, 2, 3), i32([]), 1)
op("GatherV2", "empty_rows_go_unchecked", ramp(i32, 2, 0), [5], 0)
op("GatherV2", "from_empty", i32([]), [0], 0, error=True)
op("GatherV2", "negative", [1, 2], [-1], 0, error=True)
op("GatherV2", "of_scalar", 1, 0, 0, error=True)
op("GatherV2", "axis_in_batch", ramp(i32, 2, 3), [[0], [1]], 0, batch_dims=1, error=True)
op("GatherV2", "batch_mismatch", ramp(i32, 2, 3), [[0]], 1, batch_dims=1, error=True)

for t in (i1, bf16, string):
    op("GatherNd", f"elements_{t}", ramp(t, 2, 3), [[1, 2], [0, 1]])
op("GatherNd", "slices", ramp(i32, 2, 3), i64([[[1]], [[0]]]))
op("GatherNd", "one_index", ramp(i32, 2, 3), [1, 2])
op("GatherNd", "empty_index_takes_all", ramp(i32, 2), ramp(i32, 2, 0))
op("GatherNd", "no_indices", ramp(i32, 0, 3), ramp(i32, 0, 1))
op("GatherNd", "ignored_index_gives_zeros", ramp(i32, 2, 2), [[2], [1], [-1]], bad_indices_policy="IGNORE")
op("GatherNd", "out_of_range", ramp(i32, 2, 3), [[0, 3]], error=True)
op("GatherNd", "too_deep", ramp(i32, 2), [[0, 0]], error=True)
op("GatherNd", "from_empty", ramp(i32, 2, 0), [[0]], error=True)

op("Where", "booleans", [[True, False], [True, True]])
op("Where", "floats", f32([0, -0.0, math.nan, 2]))
op("Where", "denormals", [1e-40, 1, -1e-40])
op("Where", "complex", c128([0, 1j, 1]))
op("Where", "bytes", ui8([[[0, 7]]]))
op("Where", "none", [False])
op("Where", "scalar", True, error=True)

op("UnravelIndex", "vector", [2, 5, 7], [3, 3])
op("UnravelIndex", "scalar", i64(17), i64([2, 3, 4]))
op("UnravelIndex", "negative", [-1, -5, -30], [2, 3, 4])
op("UnravelIndex", "past_the_end", [9], [3, 3], error=True)
op("UnravelIndex", "zero_dimension", [0], [3, 0], error=True)
op("UnravelIndex", "overflow", [0], [2**16, 2**16], error=True)
