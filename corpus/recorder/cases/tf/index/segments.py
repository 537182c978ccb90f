"""Reductions over segments."""

from math import nan
from typing import Any

import tensorflow as tf

from assay.ir.elements import bf16, c64, f16, f32, f64, i8, i16, i32, i64, ui8
from recorder.tf import op, program
from recorder.values import ramp, uniform

for fold in ("Sum", "Prod", "Min", "Max", "Mean"):
    for t in (i8, ui8, i64, f16, f32, *(() if fold in ("Min", "Max") else (c64,))):
        op(f"Segment{fold}", f"with_gaps_{t}", uniform(t, 4, 2), [1, 1, 1, 3])
    op(f"Segment{fold}", "empty", ramp(f32, 0, 2), i64([]))
op("SegmentMean", "sum_wraps", i8([100, 100]), [0, 0])
op("SegmentSum", "unsorted", [1, 2], [1, 0], error=True)
op("SegmentSum", "negative", [1, 2], [-1, 0], error=True)
op("SegmentSum", "too_few_ids", [1, 2], [0], error=True)


def compiled(name: str) -> Any:
    return tf.function(
        lambda x, ids: getattr(tf.raw_ops, name)(data=x, segment_ids=ids, num_segments=4), jit_compile=True
    )


for fold in ("Sum", "Prod", "Min", "Max"):
    for t in (i32, f32):
        program(f"Segment{fold}V2", f"with_gaps_{t}", compiled(f"Segment{fold}V2"), uniform(t, 4, 2), [0, 0, 2, 4])
    for t in (i8, ui8, i64, bf16, f64, *(() if fold in ("Min", "Max") else (c64,))):
        op(f"UnsortedSegment{fold}", f"with_gaps_{t}", uniform(t, 4, 2), [2, -1, 0, 2], 3)
    op(f"UnsortedSegment{fold}", "matrix_of_ids", ramp(f32, 2, 2), i64([[1, 0], [1, 1]]), i64(2))
for fold in ("Min", "Max"):
    for t in (bf16, f32, f64):
        numbers = t([5, nan, 1, 2, 3, nan, nan, 4, 9, -7, nan, 8, 6])
        op(f"UnsortedSegment{fold}", f"nan_starts_anew_{t}", numbers, [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3], 5)
op("UnsortedSegmentSum", "scalar_id", [1, 2], 1, 2)
op("UnsortedSegmentSum", "no_segments", [1, 2], [-1, -1], 0)
op("UnsortedSegmentSum", "out_of_range", [1, 2], [0, 2], 2, error=True)
op("UnsortedSegmentSum", "negative_count", [1], [0], -1, error=True)
op("UnsortedSegmentSum", "ids_do_not_lead", ramp(i32, 2, 3), [0, 0, 0], 1, error=True)

for fold in ("Sum", "Mean", "SqrtN"):
    name = f"SparseSegment{fold}"
    for t in (bf16, f32, f64):
        op(name, f"with_gaps_{t}", uniform(t, 3, 2), [2, 0, 2, 1], i64([1, 1, 1, 3]))
    op(name, "bad_index", ramp(f32, 2), [2], [0], error=True)
    op(name, "unsorted", ramp(f32, 2), [0, 1], [1, 0], error=True)
    op(f"{name}WithNumSegments", "trailing_gap", uniform(f32, 3, 2), [2, 0, 1], [0, 0, 2], 4)
    op(f"{name}WithNumSegments", "no_indices", ramp(f32, 3, 2), i32([]), i32([]), 2)
    op(f"{name}WithNumSegments", "too_few", ramp(f32, 2), [0, 1], [0, 2], 2, error=True)
    for version in ("", "V2"):
        op(f"{name}Grad{version}", "repeats", uniform(f32, 3, 2), [3, 0, 3, 0], [0, 0, 0, 2], 5)
        op(f"{name}Grad{version}", "bad_index", ramp(f32, 1), [2], [0], 2, error=True)
op("SparseSegmentSum", "integers", ramp(i16, 3), i64([2, 2, 0]), [0, 0, 1])
