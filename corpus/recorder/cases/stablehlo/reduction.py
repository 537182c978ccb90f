"""reduce, reduce_window, select_and_scatter and map."""

from math import inf, nan

import jax.numpy as jnp

from assay.ir.elements import bf16, c64, f8E4M3FN, f16, f32, f64, i1, i4, i8, i32, ui8, ui64
from recorder.cases.stablehlo._types import quantized
from recorder.hlo import body, derived_op, op, program, region, typed
from recorder.values import ramp, uniform

# The same sum as body("add"), in a form that is run op by op.
SWAPPED_SUM = "%0 = stablehlo.add %b, %a : tensor<{0}>\nstablehlo.return %0 : tensor<{0}>"
DIGITS = region(
    [i32, i32],
    """%ten = stablehlo.constant dense<10> : tensor<i32>
    %0 = stablehlo.multiply %a, %ten : tensor<i32>
    %1 = stablehlo.add %0, %b : tensor<i32>
    stablehlo.return %1 : tensor<i32>""",
)

for t in (f32, f64, c64, i8, i32, ui64):
    for name, start in (("add", 0), ("multiply", 1)):
        op(
            "reduce",
            f"{name}_{t}",
            uniform(t, 2, 3, 2),
            t(start),
            dimensions=[2, 0],
            regions=[body(name, t)],
            result=(3,),
        )
for name, edge in (("maximum", -inf), ("minimum", inf)):
    x = f32([[1, nan, 2], [0, -0.0, 0], [3, 5, 4]])
    op("reduce", name, x, f32(edge), dimensions=[1], regions=[body(name, f32)], result=(3,), signed_zeros=True)
for t in (i1, i4, ui8):
    for name in ("and", "or", "xor", "add"):
        x = uniform(t, 3, 3)
        op("reduce", f"{name}_{t}", x, t(1), dimensions=[0], regions=[body(name, t)], result=(3,), on="interpreter")
for t in (bf16, f16, f8E4M3FN, f32):
    x = uniform(t, 24, low=0.1)
    for name, sums in (("rounds_each_step", body("add", t)), ("general", region([t, t], SWAPPED_SUM.format(t)))):
        op("reduce", f"{name}_{t}", x, t(0), dimensions=[0], regions=[sums], result=(), on="interpreter", exact=True)
op("reduce", "index_order", ramp(i32, 2, 2), 9, dimensions=[1, 0], regions=[DIGITS], result=(), on="interpreter")
op("reduce", "empty", ramp(f32, 0, 2), f32(5), dimensions=[0], regions=[body("add", f32)], result=(2,))
derived_op(
    "reduce",
    "widens",
    i8([100, 100]),
    i8(0),
    dimensions=[0],
    regions=[body("add", i32)],
    result="tensor<i32>",
    how="the sum is made in i32",
    expect=[200],
)
program("reduce", "index_of_largest", lambda x: jnp.argmax(x, axis=1), f32([[1, 3, 3], [2, nan, 5]]))
derived_op(
    "reduce",
    "quantized",
    typed(i8([100, 100, 3]), quantized(0.5, 1)),
    typed(i8(1), quantized(0.5, 1)),
    dimensions=[0],
    regions=[body("add", quantized(0.25, 0, "i32"))],
    result=f"tensor<{quantized(0.25, 0, 'i32')}>",
    how="49.5 + 49.5 + 1 is 400 steps of 0.25",
    expect=[400],
)

op(
    "reduce_window",
    "max_pool",
    uniform(f32, 4, 5),
    f32(-inf),
    window_dimensions=[2, 3],
    window_strides=[2, 2],
    padding=[[0, 1], [1, 1]],
    regions=[body("maximum", f32)],
    result=(2, 3),
)
op(
    "reduce_window",
    "dilated",
    ramp(i32, 4),
    0,
    window_dimensions=[2],
    base_dilations=[2],
    window_dilations=[3],
    padding=[[-1, 2]],
    regions=[body("add", i32)],
    result=(5,),
)
op(
    "reduce_window",
    "pads_with_the_initial_value",
    ramp(i32, 2, 2),
    9,
    window_dimensions=[2, 2],
    padding=[[0, 0], [1, 0]],
    regions=[DIGITS],
    result=(1, 2),
    on="interpreter",
)
op(
    "reduce_window",
    "two_inputs",
    ramp(f32, 3),
    ramp(i32, 3),
    f32(0),
    0,
    window_dimensions=[2],
    regions=[body("add", f32, i32)],
    result=["tensor<2xf32>", "tensor<2xi32>"],
)
op("reduce_window", "too_large", ramp(f32, 2), f32(0), window_dimensions=[3], regions=[body("add", f32)], result=(0,))

for direction in ("GE", "LT"):
    selects = f"""%0 = stablehlo.compare {direction}, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %0 : tensor<i1>"""
    op(
        "select_and_scatter",
        f"overlapping_{direction}",
        f32([[1, 5, 5, 2], [3, 0, 4, 2], [3, 7, 1, 1]]),
        ramp(f32, 2, 3),
        f32(0),
        window_dimensions=[2, 2],
        window_strides=[1, 2],
        padding=[[0, 0], [1, 1]],
        regions=[region([f32, f32], selects), body("add", f32)],
    )

op("map", "two_inputs", ramp(i32, 2, 2), ramp(i32, 2, 2, start=5), dimensions=[0, 1], regions=[DIGITS])
op(
    "map",
    "changes_type",
    f32([1.5, -2.5]),
    dimensions=[0],
    regions=[
        region([f32], "%0 = stablehlo.convert %a : (tensor<f32>) -> tensor<i8>\nstablehlo.return %0 : tensor<i8>")
    ],
    result=i8,
)
