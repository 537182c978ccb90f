"""Slices, with every mask of the strided ones."""

from assay.ir.elements import bf16, c128, f32, i1, i32, i64, string
from recorder.tf import op
from recorder.values import ramp, uniform

CUBE = ramp(i32, 2, 3, 4)

for t in (i1, bf16, i64, c128, string):
    op("Slice", f"{t}", ramp(t, 2, 3), i64([0, 1]), i64([2, -1]))
    op("StridedSlice", f"{t}", ramp(t, 5), i64([4]), i64([0]), i64([-2]))
    op("StridedSliceGrad", f"{t}", i64([5]), i64([4]), i64([0]), i64([-2]), ramp(t, 2))
    op("TensorStridedSliceUpdate", f"{t}", ramp(t, 5), [4], [0], [-2], ramp(t, 2, start=10))
op("Slice", "empty_at_the_end", CUBE, [2, 0, 1], [0, -1, 2])
op("Slice", "scalar", 7, i32([]), i32([]))
op("Slice", "past_the_end", CUBE, [0, 2, 0], [1, 2, 1], error=True)
op("Slice", "empty_past_the_end", CUBE, [3, 0, 0], [0, 1, 1], error=True)
op("Slice", "negative_begin", CUBE, [-1, 0, 0], [1, 1, 1], error=True)
op("Slice", "wrong_rank", CUBE, [0], [1], error=True)

# The begin, end and strides of each slice of CUBE, and its masks.
SLICES = {
    "nothing_given": ([], [], [], {}),
    "clamped": ([-9, 1, 9], [9, 99, -9], [1, 1, -2], {}),
    "extreme_bounds": ([2**31 - 1], [-(2**31)], [-(2**31) + 1], {}),
    "empty": ([0, 2], [2, 1], [1, 1], {}),
    "open_ends": ([1, 1, 1], [1, 1, 1], [1, -1, -1], {"begin_mask": 0b011, "end_mask": 0b100}),
    "shrinks": ([-1, 0, 2], [0, 2, 0], [1, 1, 3], {"shrink_axis_mask": 0b101}),
    "shrink_beats_begin": ([1], [0], [1], {"shrink_axis_mask": 1, "begin_mask": 1}),
    "ellipsis_first": ([0, 1], [0, 3], [1, 1], {"ellipsis_mask": 0b01}),
    "ellipsis_of_nothing": ([1, 0, 0, 0], [2, 0, 2, 1], [1, 0, 1, 1], {"ellipsis_mask": 0b10}),
    "new_axes": ([0, 0, 0, 1], [0, 0, 0, 2], [1, 1, 1, 1], {"ellipsis_mask": 0b10, "new_axis_mask": 0b101}),
    "new_axis_beats_shrink": ([1], [2], [1], {"new_axis_mask": 1, "shrink_axis_mask": 1}),
    "ellipsis_beats_new_axis": ([0, 1], [0, 2], [1, 1], {"ellipsis_mask": 1, "new_axis_mask": 1}),
    "bits_past_the_end": ([1], [2], [1], {"ellipsis_mask": 0b100, "new_axis_mask": 0b10, "shrink_axis_mask": 0b1000}),
}
for label, (begin, end, strides, masks) in SLICES.items():
    op("StridedSlice", label, CUBE, i32(begin), i32(end), i32(strides), **masks)
op("StridedSlice", "scalar", 7, [0], [0], [1], new_axis_mask=1)
op("StridedSlice", "reverses_nothing", i32([]), [0], [0], [-1], begin_mask=1, end_mask=1)
op("StridedSlice", "zero_stride", CUBE, [0], [1], [0], error=True)
op("StridedSlice", "index_past_the_end", CUBE, [2], [3], [1], shrink_axis_mask=1, error=True)
op("StridedSlice", "index_before_the_start", CUBE, [-3], [0], [1], shrink_axis_mask=1, error=True)
op("StridedSlice", "index_backwards", CUBE, [1], [0], [-1], shrink_axis_mask=1, error=True)
op("StridedSlice", "two_ellipses", CUBE, [0, 0], [0, 0], [1, 1], ellipsis_mask=3, error=True)
op("StridedSlice", "too_many_indices", [1, 2], [0, 0], [1, 1], [1, 1], error=True)
op("StridedSlice", "lengths_differ", CUBE, [0, 0], [1], [1], error=True)
op("StridedSlice", "scalar_bounds", CUBE, 0, 1, 1, error=True)
for draw in range(24):
    firsts, lasts = uniform(i32, 3, low=-2, high=1), uniform(i32, 3)
    steps = i32([-2, -1, 1, 2])[uniform(i32, 3, low=0, high=3)]
    opened, closed, added, shrunk = (int(mask) for mask in uniform(i32, 4, low=0, high=7))
    forward = sum(1 << entry for entry in range(3) if steps[entry] > 0)
    masks = {"begin_mask": opened, "end_mask": closed | opened >> 1, "ellipsis_mask": 1 << draw % 4 >> 1}
    masks |= {"new_axis_mask": added & draw, "shrink_axis_mask": shrunk & forward}
    op("StridedSlice", f"random_{draw}", CUBE, firsts, lasts, steps, **masks)

op(
    "StridedSliceGrad",
    "masks",
    [2, 3],
    [0, 1, 0],
    [0, 0, 0],
    [1, 1, -1],
    [[1.0, 2.0, 3.0]],
    **{"new_axis_mask": 0b001, "shrink_axis_mask": 0b010, "begin_mask": 0b100, "end_mask": 0b100},
)
op("StridedSliceGrad", "empty_slice", [3], [1], [1], [1], f32([]))
op("StridedSliceGrad", "wrong_shape", [3], [0], [2], [1], [1.0], error=True)

MATRIX = ramp(i32, 2, 3)
op("TensorStridedSliceUpdate", "column", MATRIX, [0, 1], [0, 0], [1, 1], [8, 9], ellipsis_mask=1, shrink_axis_mask=2)
op("TensorStridedSliceUpdate", "broadcasts", MATRIX, [0, 0], [2, 3], [1, 2], [8, 9])
op("TensorStridedSliceUpdate", "scalar_value", MATRIX, [1], [2], [1], 0)
op("TensorStridedSliceUpdate", "leading_ones", MATRIX, [0], [1], [1], [[[7, 8, 9]]], shrink_axis_mask=1)
op("TensorStridedSliceUpdate", "empty_slice_takes_anything", MATRIX, [0], [0], [1], [8, 9])
op("TensorStridedSliceUpdate", "wrong_shape", MATRIX, [0], [1], [1], [8, 9], error=True)
