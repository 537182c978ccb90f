"""Cutting, joining, padding and reversing."""

import jax.numpy as jnp
from jax import lax

from assay.ir.elements import c64, f32, i1, i4, i8, i32, i64, ui64
from recorder.cases.stablehlo._types import quantized
from recorder.hlo import derived_op, op, program, typed
from recorder.values import ramp

op("slice", "strided", ramp(f32, 4, 5), start_indices=[1, 0], limit_indices=[4, 5], strides=[2, 3])
op("slice", "empty", ramp(i4, 3), start_indices=[3], limit_indices=[3], strides=[1])
derived_op(
    "slice",
    "past_a_dynamic_end",
    typed(ramp(f32, 2), "tensor<?xf32>"),
    start_indices=[0],
    limit_indices=[3],
    strides=[1],
    result="tensor<3xf32>",
    how="the limit is past the input's 2 elements",
    error=True,
)
program(
    "real_dynamic_slice",
    "exported",
    lambda x: lax.slice(x, [1, 0], x.shape, [2, 1]),
    ramp(f32, 6, 2),
    shapes=["2 * n, 2"],
)
program(
    "real_dynamic_slice",
    "clamps",
    lambda x, i: lax.dynamic_slice(x, [i], [x.shape[0] - 1]),
    ramp(f32, 4),
    3,
    shapes=["n", ""],
)

op("dynamic_slice", "inside", ramp(f32, 3, 4), 1, 2, slice_sizes=[2, 2])
op("dynamic_slice", "clamps", ramp(c64, 3, 4), i8(-5), i8(100), slice_sizes=[2, 2])
op("dynamic_slice", "large_unsigned", ramp(i32, 4), ui64(2**63 + 1), slice_sizes=[2])
op("dynamic_update_slice", "inside", ramp(f32, 3, 3), -ramp(f32, 1, 2), 1, 1)
op("dynamic_update_slice", "clamps", ramp(i32, 3, 3), -ramp(i32, 2, 2), i64(9), i64(-9))
op("dynamic_update_slice", "empty", ramp(i1, 3), ramp(i1, 0), 3)

op("concatenate", "columns", ramp(f32, 2, 1), ramp(f32, 2, 0), ramp(f32, 2, 2), dimension=1)
op("concatenate", "one", ramp(i1, 2), dimension=0)
derived_op(
    "concatenate",
    "requantizes",
    typed(i8([2]), quantized(0.5)),
    typed(i8([2]), quantized(1.0)),
    dimension=0,
    result=f"tensor<2x{quantized(0.5)}>",
    how="the numbers 1 and 2, in steps of 0.5",
    expect=[i8([2, 4])],
)

op(
    "pad",
    "interior",
    ramp(f32, 2, 2),
    f32(9),
    edge_padding_low=[1, 0],
    edge_padding_high=[0, 2],
    interior_padding=[1, 2],
)
op("pad", "negative", ramp(i32, 4), 0, edge_padding_low=[-1], edge_padding_high=[-2], interior_padding=[1])
op("pad", "empty", ramp(i32, 0), 7, edge_padding_low=[1], edge_padding_high=[1], interior_padding=[3])
program("dynamic_pad", "exported", lambda x: jnp.pad(x, (x.shape[0], 1)), ramp(f32, 2), shapes=["n"])

op("reverse", "two_axes", ramp(f32, 2, 2, 3), dimensions=[2, 0])
op("reverse", "none", ramp(c64, 2), dimensions=[])
