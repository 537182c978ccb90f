"""gather and scatter."""

from typing import Any

from assay.ir.elements import bf16, c64, f32, i1, i8, i32, i64, ui8
from recorder.hlo import body, op, program, record, region
from recorder.values import ramp, uniform


def gather(name: str, x: Any, indices: Any, sizes: list[int], **axes: Any) -> None:
    op("gather", name, x, indices, slice_sizes=sizes, dimension_numbers=record("gather", **axes))


def scatter(name: str, x: Any, indices: Any, updates: Any, combine: str, **axes: Any) -> None:
    op("scatter", name, x, indices, updates, regions=[combine], scatter_dimension_numbers=record("scatter", **axes))


ROWS = {"offset_dims": [1], "collapsed_slice_dims": [0], "start_index_map": [0], "index_vector_dim": 1}
gather("rows", ramp(f32, 3, 2), i32([2, 0, 2]), [1, 2], **ROWS)
gather("clamps", ramp(c64, 3, 2), i64([[-1], [2**40]]), [1, 2], **ROWS)
gather("no_indices", ramp(i1, 3, 2), ramp(ui8, 0), [1, 2], **ROWS)
gather(
    "windows_first",
    ramp(i32, 4, 5),
    i8([[0, 4, 1], [1, 0, 3]]),
    [2, 3],
    offset_dims=[0, 2],
    start_index_map=[1, 0],
    index_vector_dim=0,
)
gather(
    "batched",
    ramp(i32, 3, 2, 4),
    i32([[[0], [2], [1]], [[1], [1], [0]]]),
    [1, 1, 2],
    offset_dims=[2],
    collapsed_slice_dims=[0],
    operand_batching_dims=[1],
    start_indices_batching_dims=[0],
    start_index_map=[0],
    index_vector_dim=2,
)
program("dynamic_gather", "exported", lambda x, i: x[i], ramp(f32, 3, 2), i32([2, 0]), shapes=["m, n", "k"])
op("torch_index_select", "columns", ramp(f32, 2, 3, 2), i32([[2, 0]]), dim=1, batch_dims=0, result=(2, 1, 2, 2))
op("torch_index_select", "batched", ramp(f32, 2, 2, 3), i32([[2], [0]]), dim=2, batch_dims=1, result=(2, 2, 1))

INTO_ROWS: dict[str, Any] = {
    "update_window_dims": [1],
    "inserted_window_dims": [0],
    "scatter_dims_to_operand_dims": [0],
    "index_vector_dim": 1,
}
REPLACES = region([i32, i32], "stablehlo.return %b : tensor<i32>")
for name in ("add", "multiply", "maximum", "minimum", "subtract"):
    for t in (f32, bf16, i8):
        scatter(f"{name}_{t}", ramp(t, 3, 2), i32([2, 0, 2]), uniform(t, 3, 2), body(name, t), **INTO_ROWS)
scatter("replaces", ramp(i32, 3, 2), i32([2, 0]), -ramp(i32, 2, 2), REPLACES, **INTO_ROWS)
scatter("skips_outside", ramp(i32, 3, 2), i64([-1, 1, 3, 2**62]), -ramp(i32, 4, 2), REPLACES, **INTO_ROWS)
scatter(
    "skips_a_window_that_sticks_out",
    ramp(i32, 4),
    i32([0, 3]),
    -ramp(i32, 2, 2),
    REPLACES,
    update_window_dims=[1],
    scatter_dims_to_operand_dims=[0],
    index_vector_dim=1,
)
scatter(
    "windows_first",
    ramp(i32, 3, 4),
    i32([[0, 1], [1, 0]]),
    ramp(i32, 2, 2, 3, start=100),
    body("add", i32),
    update_window_dims=[0, 2],
    scatter_dims_to_operand_dims=[1, 0],
    index_vector_dim=0,
)
scatter(
    "batched",
    ramp(i32, 3, 2),
    i32([[0, 2], [1, 1]]),
    ramp(i32, 2, 2, start=100),
    body("add", i32),
    inserted_window_dims=[0],
    input_batching_dims=[1],
    scatter_indices_batching_dims=[0],
    scatter_dims_to_operand_dims=[0],
    index_vector_dim=2,
)
op(
    "scatter",
    "two_inputs",
    ramp(f32, 3, 2),
    ramp(i32, 3, 2),
    i32([1, 1]),
    ramp(f32, 2, 2),
    ramp(i32, 2, 2),
    regions=[body("add", f32, i32)],
    result=[f32, i32],
    scatter_dimension_numbers=record("scatter", **INTO_ROWS),
)
