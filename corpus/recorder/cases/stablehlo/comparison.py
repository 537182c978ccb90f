"""compare, select and clamp."""

from math import inf, nan

from assay.ir.elements import bf16, c64, f8E5M2, f16, f32, f64, i1, i4, i8, i32, ui64
from recorder.cases.stablehlo._types import quantized
from recorder.hlo import derived_op, op, typed
from recorder.values import ramp, uniform

LEFT = [nan, nan, -nan, -0.0, 1, -inf, -1]
RIGHT = [nan, inf, -inf, 0, 2, -inf, -2]

for direction in ("EQ", "NE", "GE", "GT", "LE", "LT"):
    op("compare", f"{direction}_f32", f32(LEFT), f32(RIGHT), comparison_direction=direction)
    op(
        "compare",
        f"{direction}_total",
        f32(LEFT),
        f32(RIGHT),
        comparison_direction=direction,
        compare_type="TOTALORDER",
    )
for t in (bf16, f16, f64, f8E5M2):
    op("compare", f"total_{t}", t(LEFT), t(RIGHT), comparison_direction="LT", compare_type="TOTALORDER")
op("compare", "ui64", ui64([2**63, 1]), ui64([1, 2**63]), comparison_direction="LT", compare_type="UNSIGNED")
op("compare", "i4", i4([-8, 7]), i4([7, -8]), comparison_direction="LT", compare_type="SIGNED")
op("compare", "i1", i1([0, 1, 1]), i1([1, 0, 1]), comparison_direction="GT")
op("compare", "c64", c64([1 + 2j, 1 + 2j]), c64([1 + 2j, 1 - 2j]), comparison_direction="NE")
derived_op(
    "compare",
    "quantized",
    typed(i8([2, 2]), quantized(0.5)),
    typed(i8([1, 2]), quantized(1.0)),
    comparison_direction="EQ",
    result=i1,
    how="the numbers are [1, 1] and [1, 2]",
    expect=[i1([1, 0])],
)

for t in (f32, i1, c64):
    op("select", f"{t}", i1([[1, 0], [0, 1]]), ramp(t, 2, 2), uniform(t, 2, 2))
op("select", "scalar_predicate", i1(0), ramp(i32, 2), uniform(i32, 2))

op("clamp", "scalar_bounds", f32(-1), f32([-2, 0.5, 3, nan]), f32(1))
op("clamp", "crossed_bounds", i32([5, 0]), i32([1, 1]), i32([2, 3]))
op("clamp", "nan_bounds", f32([nan, 0]), f32([1, 1]), f32([2, nan]))
