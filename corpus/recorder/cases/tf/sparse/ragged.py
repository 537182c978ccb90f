"""Ragged tensors."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, f64, i32, i64, string
from recorder.tf import op, program
from recorder.values import ramp

SPLITS = i64([0, 2, 2, 5])
OUTER = i64([0, 1, 3])

op("RaggedGather", "vector", [SPLITS], ramp(string, 5), [2, 1, 2], OUTPUT_RAGGED_RANK=1)
op("RaggedGather", "matrix", [i32(SPLITS)], ramp(f32, 5, 2), i64([[2, 0], [1, 0]]), OUTPUT_RAGGED_RANK=2)
op("RaggedGather", "scalar", [OUTER, SPLITS], ramp(i32, 5), 1, OUTPUT_RAGGED_RANK=1)
op("RaggedGather", "nested", [OUTER, SPLITS], ramp(i32, 5), [1, 0], OUTPUT_RAGGED_RANK=2)
op("RaggedGather", "out_of_range", [SPLITS], ramp(i32, 5), [3], OUTPUT_RAGGED_RANK=1, error=True)
op("RaggedGather", "splits_pass_the_values", [SPLITS], ramp(i32, 4), [0], OUTPUT_RAGGED_RANK=1, error=True)

op("RaggedRange", "both_directions", [0, 5, 5, 7], [5, 0, 9, 7], [2, -2, -1, 1])
op("RaggedRange", "scalars", i64(1), i64(4), i64(1), Tsplits=i32)
for t in (f32, f64):
    op("RaggedRange", f"repeated_addition_{t}", t(0), t([1, 0.25]), t(0.1), exact=True)
op("RaggedRange", "zero_step", 0, [1], 0, error=True)
op("RaggedRange", "lengths_differ", [0, 0], [1], 1, error=True)

op("RaggedTensorToSparse", "nested", [OUTER, SPLITS], ramp(string, 5))
op("RaggedTensorToSparse", "dense_items", [i32([0, 0, 2])], ramp(f32, 2, 2))
op("RaggedTensorToSparse", "bad_splits", [SPLITS], ramp(i32, 4), error=True)

BY_SPLITS = {"row_partition_types": ["ROW_SPLITS"]}
op("RaggedTensorToTensor", "longest", i64(-1), ramp(string, 5), "x", [SPLITS], **BY_SPLITS)
op("RaggedTensorToTensor", "cuts_and_pads", [4, 2], ramp(i32, 5), -1, [i32(SPLITS)], **BY_SPLITS)
op("RaggedTensorToTensor", "default_broadcasts", [2, -1, 2], ramp(f32, 5, 2), [8, 9], [SPLITS], **BY_SPLITS)
op("RaggedTensorToTensor", "nested", -1, ramp(i32, 5), 0, [OUTER, SPLITS], row_partition_types=["ROW_SPLITS"] * 2)
op(
    "RaggedTensorToTensor",
    "row_ids",
    -1,
    ramp(i32, 3),
    0,
    [i64(3), i64([0, 0, 2]), i64([0, 1, 1])],
    row_partition_types=["FIRST_DIM_SIZE", "VALUE_ROWIDS", "VALUE_ROWIDS"],
)
op("RaggedTensorToTensor", "wrong_rank", [3], ramp(i32, 5), 0, [SPLITS], error=True, **BY_SPLITS)
op("RaggedTensorToTensor", "bad_default", -1, ramp(i32, 5, 2), [1, 2, 3], [SPLITS], error=True, **BY_SPLITS)


def encode(values: Any, *splits: Any, batched: bool = True) -> Any:
    return tf.raw_ops.RaggedTensorToVariant(
        rt_nested_splits=list(splits), rt_dense_values=values, batched_input=batched
    )


def decode(encoded: Any, rank: int, given: int = -1) -> Any:
    splits, values = tf.raw_ops.RaggedTensorFromVariant(
        encoded_ragged=encoded, input_ragged_rank=given, output_ragged_rank=rank, Tvalues=tf.int32
    )
    return [*splits, values]


FLAT = (ramp(i32, 5), SPLITS)
NESTED = (ramp(i32, 5, 2), OUTER, SPLITS)
program("RaggedTensorToVariant", "whole", lambda *x: decode(encode(*x, batched=False), 2), *NESTED)
program("RaggedTensorToVariant", "one_row", lambda *x: decode(encode(*x)[2], 0), *FLAT)
program("RaggedTensorFromVariant", "rows", lambda *x: decode(tf.gather(encode(*x), [1, 1, 0]), 2, 1), *NESTED)
program("RaggedTensorFromVariant", "matrix", lambda *x: decode(tf.gather(encode(*x), [[2, 1], [0, 0]]), 2), *FLAT)
program("RaggedTensorFromVariant", "wrong_rank", lambda *x: decode(encode(*x), 2, 1), *FLAT, error=True)
