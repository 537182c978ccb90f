"""Sets, sequences, crosses and variants made of sparse tensors."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i8, i32, i64, string
from recorder.tf import op, program
from recorder.values import ramp

INDICES = i64([[0, 0], [0, 1], [0, 2], [2, 0]])
SHAPE = i64([3, 3])
SETS = (INDICES, i32([5, -1, 5, 2]), SHAPE)
OTHERS = (i64([[0, 1], [1, 0], [1, 1]]), i32([5, 7, 2]), i64([3, 2]))

for name, operation in (("first_only", "a-b"), ("second_only", "b-a"), ("both", "intersection"), ("either", "union")):
    op("SparseToSparseSetOperation", name, *SETS, *OTHERS, set_operation=operation)
op("SparseToSparseSetOperation", "out_of_order", INDICES[::-1], *SETS[1:], *OTHERS, set_operation="union", error=True)
op("DenseToSparseSetOperation", "union", ramp(i32, 3, 2), *SETS, set_operation="union")
op("DenseToDenseSetOperation", "strings", [[["b", "a", "é"]]], [[["c", "a"]]], set_operation="union")
op("DenseToDenseSetOperation", "disjoint", i8([[1]]), i8([[2]]), set_operation="intersection")
op("DenseToDenseSetOperation", "rows_differ", [[1]], [[1], [2]], set_operation="union", error=True)
op("SetSize", "repeats", *SETS)

op("EditDistance", "normalized", *SETS, *OTHERS)
op("EditDistance", "plain", INDICES, list("abcd"), [4, 3], INDICES, list("bcad"), SHAPE, normalize=False)
op("EditDistance", "denormals_are_zero", [[0, 0]], [1e-40], [1, 1], [[0, 0]], [0.0], [1, 1])

WORDS = string(list("abcd"))
for name, t, buckets in (("joined", string, 0), ("hashed", i64, 0), ("bucketed", i64, 100)):
    hashing = {"hashed_output": t is i64, "num_buckets": buckets, "hash_key": 956888297470}
    op("SparseCross", name, [INDICES], [WORDS], [SHAPE], [ramp(t, 3, 2)], out_type=t, internal_type=t, **hashing)
    op(
        "RaggedCross",
        name,
        [i64([7, -8, 9])],
        [i32([0, 2, 2, 3])],
        [INDICES],
        [WORDS],
        [SHAPE],
        [ramp(string, 3, 1)],
        input_order="DRS",
        out_values_type=t,
        out_row_splits_type=i32,
        **hashing,
    )
op(
    "SparseCrossV2",
    "two_sparse",
    [INDICES, OTHERS[0]],
    [WORDS, i64(OTHERS[1])],
    [SHAPE, SHAPE],
    [ramp(string, 3, 1)],
    "/",
)
op("SparseCrossV2", "rows_differ", [INDICES], [WORDS], [SHAPE], [ramp(string, 2, 1)], "/", error=True)


def pack(name: str, indices: Any, values: Any, shape: Any) -> Any:
    return getattr(tf.raw_ops, name)(
        sparse_indices=indices, sparse_values=values, sparse_shape=shape, out_type=tf.variant
    )


def unpack(packed: Any) -> Any:
    return list(tf.raw_ops.DeserializeSparse(serialized_sparse=packed, dtype=tf.int32))


def stacked(*parts: Any) -> Any:
    return unpack(tf.stack([pack("SerializeSparse", *parts[:3]), pack("SerializeSparse", *parts[3:])]))


program("SerializeSparse", "round_trip", lambda *x: unpack(pack("SerializeSparse", *x)), *SETS)
program("SerializeManySparse", "rows", lambda *x: unpack(tf.gather(pack("SerializeManySparse", *x), [2, 1, 0])), *SETS)
program("DeserializeSparse", "greatest_shape", stacked, *OTHERS, *SETS)
program("DeserializeSparse", "wrong_type", stacked, *OTHERS, INDICES, ramp(f32, 4), SHAPE, error=True)
