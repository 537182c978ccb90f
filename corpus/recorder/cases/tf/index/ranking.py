"""Ranking, searching and counting."""

import math

import tensorflow as tf

from assay.ir.elements import bf16, f16, f32, f64, i1, i8, i16, i32, i64, string, ui8, ui64
from recorder.cases.tf._kernels import equivalent
from recorder.tf import op, program
from recorder.values import extremes, ramp, uniform

for t in (i8, ui64, bf16, f64):
    op("TopKV2", f"extremes_{t}", extremes(t)[:10], 4)
op("TopKV2", "ties_keep_their_order", [[1, 3, 1, 3], [2, 2, 2, 2]], 3)
op("TopKV2", "zeros_tie", [-0.0, 0.0, -0.0], 2, signed_zeros=True)
op("TopKV2", "denormals_tie", [-1e-40, 0, 1e-40, 1], 3)
op("TopKV2", "denormals_tie_bf16", bf16([-1e-40, 0, 1e-40, 1]), 3)
op("TopKV2", "none", ramp(f32, 2, 3), 0)
op("TopKV2", "index_type", uniform(f32, 5), i64(5), index_type=i16)
op("TopKV2", "longest_for_i16", i8([0] * 32767), 1, index_type=i16)
op("TopKV2", "too_long_for_i16", i8([0] * 32768), 1, index_type=i16, error=True)
op("TopKV2", "one_unsorted", uniform(f32, 2, 3), 1, sorted=False)
op("TopKV2", "too_many", [1, 2], 3, error=True)
op("TopKV2", "negative", [1, 2], -1, error=True)
op("TopKV2", "scalar", 1, 1, error=True)
equivalent("TopK", "matrix", [uniform(f32, 2, 4)], {"k": 2}, lambda x: tuple(tf.math.top_k(x, 2)))

op("ApproxTopK", "greatest", uniform(f32, 2, 5), k=2)
least = tf.function(lambda x: tuple(tf.math.approx_min_k(x, 3, reduction_dimension=0)), jit_compile=True)
program("ApproxTopK", "least_along_columns", least, uniform(bf16, 4, 2))
op("ApproxTopK", "too_many", uniform(f32, 2), k=3, error=True)

for t in (ui8, f32):
    op("NthElement", f"rows_{t}", uniform(t, 2, 5), 1)
op("NthElement", "reverse", uniform(i64, 5), 1, reverse=True)
op("NthElement", "past_the_end", [1, 2], 2, error=True)

SCORES = [[0.1, 0.5, 0.5], [0.3, 0.2, 0.1], [math.nan, 1, 0], [0, math.inf, 0], [1, 2, 3]]
op("InTopK", "ties_and_bad_rows", SCORES, [2, 1, 1, 1, 3], k=1)
op("InTopKV2", "two", SCORES, i64([0, 1, 1, 0, -1]), 2)
op("InTopKV2", "denormals_tie", [[0, 1e-40]], [0], 1)
op("InTopKV2", "too_few_targets", SCORES, [0], 1, error=True)

for name in ("LowerBound", "UpperBound"):
    op(name, "repeats", [[0, 3, 3, 9], [1, 2, 3, 4]], [[3, -1, 10], [4, 0, 2]])
    op(name, "nan_and_disorder", f16([[5, 1, 4, 2, 3]]), f16([[math.nan, 2, 4]]), out_type=i64)
    op(name, "empty_rows", ramp(f32, 1, 0), [[1.0]])
    op(name, "denormals_tie", [[-1, -1e-40, 0, 1e-40, 1]], [[0, 1e-40, -1e-40]])
    op(name, "rows_differ", [[1]], [[1], [2]], error=True)

for t in (i1, i8, ui64, f16):
    op("Unique", f"vector_{t}", uniform(t, 7, low=0, high=3).round() if t is f16 else uniform(t, 7))
op("Unique", "nan_and_zeros", [math.nan, -0.0, 0.0, math.nan], signed_zeros=True)
op("Unique", "denormals_are_zero", [1e-40, 0, 2e-40])
op("Unique", "denormals_differ_in_bf16", bf16([1e-40, 0, 2e-40]))
op("Unique", "strings", ["b", "", "b", "a"], out_idx=i64)
op("Unique", "matrix", [[1]], error=True)
op("UniqueV2", "columns", [[1, 2, 1], [3, 4, 3]], [-1])
op("UniqueV2", "rows_of_strings", [["a", "bc"], ["ab", "c"], ["a", "bc"]], i64([0]))
op("UniqueV2", "no_axis", [2, 2, 1], i32([]))
op("UniqueV2", "two_axes", [[1]], [0, 1], error=True)
op("UniqueWithCounts", "vector", [4, 1, 4, 4, 2])
op("UniqueWithCounts", "empty", f32([]))
op("UniqueWithCountsV2", "middle_axis", [[[1], [2], [1]], [[3], [3], [3]]], [1], out_idx=i64)

op("ListDiff", "keeps_repeats", [1, 2, 3, 2, 5, 1], [1, 7, 3])
op("ListDiff", "strings", string(["a", "b"]), string([]), out_idx=i64)
op("ListDiff", "nan_and_zeros", [math.nan, 0.0, 1.0], [-0.0, math.nan])
op("ListDiff", "denormals_are_zero", [1e-40, 0, 1], [2e-40])
op("ListDiff", "matrix", [[1]], [1], error=True)

for t in (i32, f32):
    op("Bincount", f"weighted_{t}", [1, 3, 1, 9], 4, ramp(t, 4))
op("Bincount", "matrix", [[1, 1], [0, 2]], 3, i64([]))
op("Bincount", "negative", [-1], 2, f32([]), error=True)
op("Bincount", "negative_size", [1], -1, f32([]), error=True)
op("DenseBincount", "vector", i64([1, 3, 1]), 3, f32([]))
op("DenseBincount", "rows_weighted", [[1, 1], [0, 5]], 3, ramp(f64, 2, 2))
op("DenseBincount", "binary", [[1, 1], [0, 2]], 3, ramp(i32, 2, 2), binary_output=True)
op("DenseBincount", "scalar", 1, 2, i32([]))
op("DenseBincount", "negative", [[-1]], 2, i32([]), error=True)
op("DenseBincount", "wrong_weights", [1, 1], 2, [1], error=True)
op("RaggedBincount", "weighted", [0, 2, 2, 3], [1, 1, 0], 2, ramp(f32, 3))
op("RaggedBincount", "binary", [0, 3], [1, 1, 4], 2, i32([]), binary_output=True)
op("RaggedBincount", "bad_splits", [0, 2], [1], 2, i32([]), error=True)
op("SparseBincount", "rows", [[0, 1], [2, 0], [2, 1]], [1, 0, 0], [3, 2], 2, ramp(f32, 3))
op("SparseBincount", "vector", [[0], [3]], [1, 1], [4], 3, i32([]))

for t in (i32, f32, f64):
    op("HistogramFixedWidth", f"ends_take_outliers_{t}", t([-9, 0, 1, 2, 4, 5, 9]), t([0, 5]), 5)
for t in (f32, f64):
    op("HistogramFixedWidth", f"edges_{t}", t([n / 10 for n in range(11)] + [math.inf]), t([0.1, 0.8]), 7, dtype=i64)
op("HistogramFixedWidth", "nan", [math.nan], [0.0, 1.0], 2, error=True)
op("HistogramFixedWidth", "empty_range", [1], [1, 1], 2, error=True)
op("HistogramFixedWidth", "no_bins", [1], [0, 1], 0, error=True)
