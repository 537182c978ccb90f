"""Gathers from variables, and scatters into them."""

from functools import partial
from typing import Any

from assay.ir.elements import c64, f16, f32, i32, i64, string
from recorder.cases.tf.resource._variables import raw, read, reference, variable
from recorder.tf import graph, program
from recorder.values import ramp, uniform


def gathered(x: Any, indices: Any, op: str = "ResourceGather", **attributes: Any) -> Any:
    return getattr(raw, op)(resource=variable(x), indices=indices, dtype=x.dtype, **attributes)


gathered_nd = partial(gathered, op="ResourceGatherNd")
program("ResourceGather", "rows", gathered, ramp(f32, 3, 2), [[2, 0], [1, 1]])
program("ResourceGather", "scalar_index", gathered, ramp(string, 3), i64(1))
program("ResourceGather", "batched", partial(gathered, batch_dims=1), ramp(i32, 2, 3, 2), [[2, 0], [1, 1]])
program("ResourceGather", "negative", gathered, ramp(f32, 3), [-1], error=True)
program("ResourceGather", "from_scalar", gathered, 1.0, [0], error=True)
program("ResourceGatherNd", "elements", gathered_nd, ramp(f32, 3, 2), [[2, 0], [0, 1]])
program("ResourceGatherNd", "past_end", gathered_nd, ramp(f32, 3, 2), [[0, 2]], error=True)


def scattered(op: str, x: Any, indices: Any, updates: Any, **attributes: Any) -> Any:
    handle = variable(x)
    before = read(handle, x.dtype)
    target = {"ref" if "Nd" in op else "resource": handle}
    getattr(raw, op)(**target, indices=indices, updates=updates, **attributes)
    return before, read(handle, x.dtype)


def scattered_by_reference(op: str, x: Any, indices: Any, updates: Any) -> Any:
    return getattr(raw, op)(ref=reference(x), indices=indices, updates=updates)


for how in ("Add", "Div", "Max", "Min", "Mul", "Sub", "Update"):
    name = f"ResourceScatter{how}"
    scatter = partial(scattered, name)
    program(name, "repeated_index", scatter, uniform(f32, 3, 2), [2, 0, 2], uniform(f32, 3, 2), exact=True)
    program(name, "scalar_update", scatter, i64([-7, 1, 9]), i64([[0], [2]]), i64(2))
    program(name, "past_end", scatter, [1, 2], [2], [1], error=True)
    by_reference = partial(scattered_by_reference, f"Scatter{how}")
    graph(f"Scatter{how}", "repeated_index", by_reference, [-7, 1, 9], [0, 2, 0], [2, 3, 4])

add, update = partial(scattered, "ResourceScatterAdd"), partial(scattered, "ResourceScatterUpdate")
for t in (f16, c64):
    program("ResourceScatterAdd", f"{t}", add, uniform(t, 2), [1, 1], uniform(t, 2), exact=True)
program("ResourceScatterAdd", "no_indices", add, [1, 2], i32([]), i32([]))
program("ResourceScatterAdd", "wrong_rows", add, ramp(i32, 2, 2), [1], ramp(i32, 2, 1), error=True)
program("ResourceScatterDiv", "by_zero", partial(scattered, "ResourceScatterDiv"), [1], [0], [0], error=True)
program("ResourceScatterUpdate", "strings", update, ramp(string, 3), [1], string(["x"]))

for how in ("Add", "Max", "Min", "Sub", "Update"):
    name = f"ResourceScatterNd{how}"
    scatter = partial(scattered, name)
    program(name, "elements", scatter, uniform(f32, 2, 2), [[1, 0], [0, 1], [1, 0]], uniform(f32, 3), exact=True)
    program(name, "past_end", scatter, [1, 2], [[2]], [1], error=True)
    by_reference = partial(scattered_by_reference, f"ScatterNd{how}")
    graph(f"ScatterNd{how}", "rows", by_reference, ramp(i32, 3, 2), [[2], [0]], [[9, -9], [0, 7]])

add = partial(scattered, "ResourceScatterNdAdd")
program("ResourceScatterNdAdd", "skips", partial(add, bad_indices_policy="IGNORE"), [1, 2], [[2], [0]], [5, 7])
program("ResourceScatterNdAdd", "vector_of_indices", add, ramp(i32, 3, 2), [2], ramp(i32, 1, 2))


def sliced(x: Any, begin: Any, end: Any, strides: Any, value: Any, **masks: int) -> Any:
    handle = variable(x)
    raw.ResourceStridedSliceAssign(ref=handle, begin=begin, end=end, strides=strides, value=value, **masks)
    return read(handle, x.dtype)


def sliced_by_reference(x: Any, value: Any) -> Any:
    return raw.StridedSliceAssign(ref=reference(x), begin=[0], end=[3], strides=[2], value=value)


name, grid = "ResourceStridedSliceAssign", ramp(i32, 3, 3)
program(name, "backwards", partial(sliced, end_mask=1), grid, [2, 1], [0, 3], [-2, 1], -ramp(i32, 2, 2))
program(name, "column", partial(sliced, ellipsis_mask=1, shrink_axis_mask=2), grid, [0, 1], [0, 2], [1, 1], [7, 8, 9])
program(name, "broadcasts", sliced, grid, [0], [2], [1], [7, 8, 9])
program(name, "extra_leading_axis", sliced, grid, [0], [1], [1], [[[7, 8, 9]]])
program(name, "nothing", sliced, grid, [2], [1], [1], [7, 8])
program(name, "wrong_shape", sliced, grid, [0], [2], [1], [7, 8], error=True)
graph("StridedSliceAssign", "every_other", sliced_by_reference, [1, 2, 3], [8, 9])
