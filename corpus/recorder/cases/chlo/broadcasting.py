"""CHLO's broadcasting ops, and its constants."""

import math

from assay.ir.elements import c64, f32, f64, i1, i8, i32, ui8
from assay.ir.mlir import uniform_quantized
from recorder.hlo import derived_op, op, typed
from recorder.values import ramp, uniform

for name in ("add", "subtract", "multiply", "divide", "maximum", "minimum", "remainder", "power"):
    op(f"chlo.broadcast_{name}", "floats", uniform(f32, 2, 1, low=1), uniform(f32, 3), result=(2, 3))
    op(f"chlo.broadcast_{name}", "scalar", ramp(i32, 2, 2, start=5), i32(3))
for name in ("and", "or", "xor", "shift_left", "shift_right_arithmetic", "shift_right_logical"):
    op(f"chlo.broadcast_{name}", "integers", i8([[-100], [77]]), i8([0, 3, 9]), result=(2, 3))
for name in ("atan2", "next_after", "zeta"):
    op(f"chlo.broadcast_{name}", "floats", f32([[2], [3]]), f32([0.5, 1, 4]), result=(2, 3))
op("chlo.broadcast_polygamma", "floats", f32([[1], [2]]), f32([0.5, 1, 4]), result=(2, 3), rtol=1e-5)
op("chlo.broadcast_complex", "floats", f32([[1], [2]]), f32([3, 4]), result="tensor<2x2xcomplex<f32>>")
op("chlo.broadcast_and", "booleans", i1([[True], [False]]), i1([True, False]), result=(2, 2))
op("chlo.broadcast_multiply", "complex", ramp(c64, 2), ramp(c64, 2, 1), result=(2, 2))

op("chlo.broadcast_add", "last_axis", ramp(ui8, 2, 3), ramp(ui8, 3), broadcast_dimensions=[1])
op("chlo.broadcast_add", "empty", ramp(f64, 0, 1), ramp(f64, 3), result=(0, 3))
derived_op(
    "chlo.broadcast_subtract",
    "first_axis",
    i32([10, 20]),
    ramp(i32, 2, 3),
    broadcast_dimensions=[0],
    result=(2, 3),
    how="broadcast_dimensions puts the vector along the rows",
    expect=[i32([[9, 8, 7], [16, 15, 14]])],
)
derived_op(
    "chlo.broadcast_add",
    "unranked",
    typed(i32([[1], [2]]), "tensor<*xi32>"),
    typed(i32([10, 20]), "tensor<?xi32>"),
    result="tensor<*xi32>",
    how="a column and a row give a matrix",
    expect=[i32([[11, 21], [12, 22]])],
)
derived_op(
    "chlo.broadcast_add",
    "sizes_clash",
    typed(ramp(i32, 2), "tensor<?xi32>"),
    typed(ramp(i32, 3), "tensor<?xi32>"),
    how="2 and 3 do not broadcast",
    error=True,
)
derived_op(
    "chlo.broadcast_add",
    "quantized",
    typed(i8([2, 4]), uniform_quantized(i8, 0.5)),
    typed(i8(4), uniform_quantized(i8, 2.0, 1)),
    how="[1, 2] + 6 in steps of 0.5",
    expect=[i8([14, 16])],
)

for direction in ("EQ", "NE", "LT", "GE"):
    x, y = f32([[1], [math.nan]]), f32([0, 1, 2])
    op("chlo.broadcast_compare", direction.lower(), x, y, comparison_direction=direction, result="tensor<2x3xi1>")
op(
    "chlo.broadcast_compare",
    "total_order",
    f32([-0.0, 0.0, math.nan]),
    f32(0),
    comparison_direction="LT",
    compare_type="TOTALORDER",
    result=i1,
)
op("chlo.broadcast_select", "rows", i1([[True], [False]]), ramp(i32, 3), i32(0), result="tensor<2x3xi32>")
op("chlo.broadcast_select", "scalar", i1(False), ramp(f32, 2), ramp(f32, 2, 1), result="tensor<2x2xf32>")

op("chlo.constant", "vector", value=f32([1.5, -2]), result="tensor<2xf32>")
op("chlo.constant_like", "other_type", ramp(i32, 2, 3), value=2.5, result=f32)
op("chlo.constant_like", "integer", ramp(i32, 2), value=i32(-7)[()])
derived_op(
    "chlo.constant_like",
    "complex",
    ramp(f32, 2),
    value="#complex.number<:f32 1.5, -2.0>",
    result=c64,
    how="the value fills the operand's shape",
    expect=[c64([1.5 - 2j] * 2)],
)
