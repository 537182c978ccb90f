"""Ops that permute, repeat or pad the elements of one tensor."""

from itertools import permutations

import tensorflow as tf

from assay.ir.elements import bf16, c64, c128, f16, f32, f64, i1, i8, i32, i64, string
from assay.ir.mlir import single_op, tensor_type
from recorder.tf import op, written
from recorder.values import ramp

CUBE = ramp(i32, 2, 3, 2)
MATRIX = ramp(i32, 2, 3)

for t in (i1, bf16, i64, c128, string):
    x = ramp(t, 2, 3)
    op("Transpose", f"{t}", x, i64([1, 0]))
    op("Tile", f"{t}", x, i64([2, 1]))
    op("Reverse", f"{t}", x, [False, True])
    op("ReverseV2", f"{t}", x, i64([-1]))
    op("ReverseSequence", f"{t}", x, i64([2, 3]), seq_dim=1)
    op("Roll", f"{t}", x, i64(1), i64(1))
    op("Pad", f"{t}", x, i64([[1, 0], [0, 1]]))
    op("PadV2", f"{t}", x, [[0, 1], [1, 0]], ramp(t, start=9))
    op("MirrorPad", f"{t}", x, i64([[1, 0], [0, 2]]), mode="REFLECT")
    op("SpaceToDepth", f"{t}", ramp(t, 1, 2, 4, 1), block_size=2)
    op("DepthToSpace", f"{t}", ramp(t, 1, 1, 2, 4), block_size=2)

for order in permutations(range(3)):
    op("Transpose", "order_" + "".join(map(str, order)), CUBE, list(order))
op("Transpose", "scalar", 7, i32([]))
op("Transpose", "empty", ramp(i32, 0, 2), [1, 0])
op("Transpose", "repeated", MATRIX, [0, 0], error=True)
op("Transpose", "too_short", MATRIX, [0], error=True)
op("Transpose", "out_of_range", MATRIX, [0, 2], error=True)
for t in (f32, c64, c128):
    op("ConjugateTranspose", f"{t}", ramp(t, 2, 3), [1, 0], exact=True)
op("ConjugateTranspose", "vector", ramp(c64, 2), [0], exact=True)

op("InvertPermutation", "i32", [3, 4, 0, 2, 1])
op("InvertPermutation", "i64", i64([1, 2, 0]))
op("InvertPermutation", "empty", i32([]))
op("InvertPermutation", "repeated", [0, 0], error=True)
op("InvertPermutation", "negative", [-1, 0], error=True)

op("Tile", "every_axis", ramp(i32, 2, 1, 2), [2, 2, 2])
op("Tile", "zero", MATRIX, [0, 2])
op("Tile", "scalar", 7, i32([]))
op("Tile", "negative", MATRIX, [1, -1], error=True)
op("Tile", "wrong_rank", MATRIX, [2], error=True)

op("Reverse", "wrong_rank", MATRIX, [True], error=True)
op("ReverseV2", "two_axes", CUBE, [2, 0])
op("ReverseV2", "no_axes", MATRIX, i32([]))
op("ReverseV2", "scalar_ignores_axes", 7, [0])
op("ReverseV2", "repeated", MATRIX, [1, -1], error=True)
op("ReverseV2", "out_of_range", MATRIX, [2], error=True)
op("ReverseSequence", "batch_last", CUBE, [0, 3], seq_dim=1, batch_dim=2)
op("ReverseSequence", "too_long", MATRIX, [4, 0], seq_dim=1, error=True)
op("ReverseSequence", "negative", MATRIX, [-1, 0], seq_dim=1, error=True)
op("ReverseSequence", "wrong_count", MATRIX, [1], seq_dim=1, error=True)
op("ReverseSequence", "same_axis", MATRIX, [1, 1], seq_dim=0, error=True)

op("Roll", "several", CUBE, [-4, 1, 2], [1, -1, 1])
op("Roll", "empty", ramp(i32, 0, 2), 1, 0)
op("Roll", "lengths_differ", MATRIX, [1, 1], [0], error=True)
op("Roll", "out_of_range", MATRIX, 1, 2, error=True)
op("Roll", "scalar", 7, i32([]), i32([]), error=True)

op("Pad", "empty", ramp(i32, 0, 2), [[1, 1], [0, 1]])
op("Pad", "scalar", 7, ramp(i32, 0, 2))
op("Pad", "negative", MATRIX, [[0, -1], [0, 0]], error=True)
op("Pad", "wrong_rank", MATRIX, [[1, 1]], error=True)
op("PadV2", "vector_value", [1], [[1, 1]], [0], error=True)
for mode, most in (("REFLECT", 2), ("SYMMETRIC", 3)):
    widest = [[1, most - 1], [most, most]]
    op("MirrorPad", f"widest_{mode}", MATRIX, widest, mode=mode)
    op("MirrorPad", f"too_wide_{mode}", MATRIX, [[0, 0], [0, most + 1]], mode=mode, error=True)
    for t in (i8, f16, f64, c64):
        op("MirrorPadGrad", f"{mode}_{t}", ramp(t, 2 + most, 3 + 2 * most), widest, mode=mode)
    op("MirrorPadGrad", f"too_wide_{mode}", ramp(f32, 4 + most), [[0, most + 1]], mode=mode, error=True)
op("MirrorPad", "negative", MATRIX, [[0, -1], [0, 0]], mode="SYMMETRIC", error=True)

for t in (i8, f16, f32, i64):
    op("SpaceToBatch", f"{t}", ramp(t, 2, 1, 3, 1), [[1, 0], [0, 1]], block_size=2)
    op("BatchToSpace", f"{t}", ramp(t, 8, 1, 2, 1), [[1, 0], [0, 1]], block_size=2)
op("SpaceToBatch", "wrong_rank", ramp(f32, 1, 2, 2), [[0, 0], [0, 0]], block_size=2, error=True)
op("SpaceToBatchND", "one_axis", ramp(f32, 2, 4, 2), i64([3]), i64([[1, 1]]))
op("SpaceToBatchND", "three_axes", ramp(f32, 1, 2, 2, 5), [2, 1, 3], [[0, 0], [0, 1], [1, 0]])
op("SpaceToBatchND", "not_divisible", ramp(f32, 1, 3), [2], [[0, 0]], error=True)
op("SpaceToBatchND", "zero_block", ramp(f32, 1, 2), [0], [[0, 0]], error=True)
op("SpaceToBatchND", "negative_padding", ramp(f32, 1, 3), [2], [[-1, 0]], error=True)
op("SpaceToBatchND", "too_many_axes", ramp(f32, 1, 2), [2, 1], [[0, 0], [0, 0]], error=True)
op("BatchToSpaceND", "one_axis", ramp(f32, 6, 2, 2), i64([3]), i64([[1, 1]]))
op("BatchToSpaceND", "three_axes", ramp(f32, 6, 1, 2, 2), [2, 1, 3], [[0, 0], [0, 1], [1, 0]])
op("BatchToSpaceND", "crops_all", ramp(f32, 2, 1), [2], [[1, 1]])
op("BatchToSpaceND", "crops_too_much", ramp(f32, 2, 1), [2], [[2, 1]], error=True)
op("BatchToSpaceND", "not_divisible", ramp(f32, 3, 1), [2], [[0, 0]], error=True)

op("SpaceToDepth", "deep", ramp(i32, 2, 3, 3, 2), block_size=3)
op("SpaceToDepth", "not_divisible", ramp(i32, 1, 2, 3, 1), block_size=2, error=True)
op("SpaceToDepth", "wrong_rank", ramp(i32, 2, 2, 1), block_size=2, error=True)
op("DepthToSpace", "deep", ramp(i32, 2, 1, 1, 18), block_size=3)
op("DepthToSpace", "not_divisible", ramp(i32, 1, 1, 1, 6), block_size=2, error=True)

# The engine has the other layout only on GPUs.
for name, shape in (("SpaceToDepth", (1, 2, 2, 4)), ("DepthToSpace", (1, 8, 1, 2))):

    def transposed(x: tf.Tensor, name: str = name) -> tf.Tensor:
        moved = getattr(tf.raw_ops, name)(input=tf.transpose(x, [0, 2, 3, 1]), block_size=2)
        return tf.transpose(moved, [0, 3, 1, 2])

    attributes = {"block_size": "2 : i64", "data_format": '"NCHW"'}
    text = single_op(f"tf.{name}", [tensor_type(shape, i32)], [tensor_type(None, i32)], attributes)
    written(name, "channels_first", text, transposed, ramp(i32, *shape))
