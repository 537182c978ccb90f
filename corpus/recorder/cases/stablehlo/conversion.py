"""Changes of element type, by value and by bits."""

from math import inf, nan

from assay.ir.elements import (
    FLOATS,
    bf16,
    c64,
    c128,
    f4E2M1FN,
    f8E5M2,
    f8E8M0FNU,
    f16,
    f32,
    i1,
    i4,
    i8,
    i32,
    i64,
    ui8,
    ui16,
    ui32,
)
from recorder.cases.stablehlo._types import FLOAT8, INTEGERS, corners, quantized
from recorder.hlo import derived_op, op, typed
from recorder.values import ramp

REALS = f32([0.3, -1.5, 2.5, 17, -300.7, 1e10, inf, -inf, nan, -0.0])

for t in (*FLOATS, *FLOAT8, i1, i8, ui8, i32, i64, c64):
    op("convert", f"f32_to_{t}", REALS, result=t, exact=True)
op("convert", "f32_to_i4", f32([-8, -1.5, 7.9]), result=i4)
op("convert", "f32_to_f4E2M1FN", f32([0.3, -1.25, 2.5, 100]), result=f4E2M1FN, exact=True)
op("convert", "f32_to_f8E8M0FNU", f32([0.25, 1.2, 100, 1e20, 0, -1, inf]), result=f8E8M0FNU, exact=True)
for t in INTEGERS:
    op("convert", f"i64_to_{t}", i64([-129, -1, 9, 2**40 + 3]), result=t)
    op("convert", f"{t}_to_f32", corners(t), result=f32, exact=True)
op("convert", "c128_to_f32", c128([1.5 + 2j]), result=f32)
op("convert", "f8E8M0FNU_to_f32", f8E8M0FNU([0.5, nan]), result=f32)
derived_op("convert", "c64_to_i1", c64([1j, 1]), result=i1, how="the imaginary part is dropped", expect=[i1([0, 1])])
op("convert", "i1_to_f16", i1([0, 1]), result=f16)

op("bitcast_convert", "f32_to_i32", f32([1, -0.0, inf]), result=i32)
op("bitcast_convert", "ui16_to_bf16", ui16([0x3F80, 0xC000]), result=bf16)
op("bitcast_convert", "f8E5M2_to_i8", f8E5M2([1, -2]), result=i8)
op("bitcast_convert", "splits", i64([1, -(2**40)]), result="tensor<2x4xui16>")
op("bitcast_convert", "joins", ramp(ui8, 2, 4), result="tensor<2xi32>")
op("bitcast_convert", "splits_nibbles", ui8([0xF1, 0x28]), result="tensor<2x2xi4>")
op("bitcast_convert", "joins_nibbles", i4([[1, -1], [-8, 2]]), result="tensor<2xi8>")
op("bitcast_convert", "joins_booleans", i1([1, 0, 1, 0, 0, 0, 0, 1]), result="tensor<i8>", on="interpreter")

for t in FLOATS:
    for exponent, mantissa in ((5, 2), (3, 0), (2, 7), (11, 52)):
        op(
            "reduce_precision",
            f"{t}_e{exponent}m{mantissa}",
            t([1.125, 1.375, 1.5, 3, -6, 0.2, 0.01, 15.9, 1000, -inf, -0.0]),
            exponent_bits=i32(exponent)[()],
            mantissa_bits=i32(mantissa)[()],
            exact=True,
            signed_zeros=True,
        )

derived_op(
    "uniform_quantize",
    "ties_to_even",
    f32([0.25, 0.75, -100, 100]),
    result=quantized(0.5, 1),
    how="x / 0.5 + 1 is 1.5, 2.5, -199 and 201, which is clamped and then rounded",
    expect=[i8([2, 2, -128, 127])],
)
derived_op(
    "uniform_quantize",
    "requantizes_per_axis",
    typed(i8([[4, 4], [-6, 100]]), quantized(0.5)),
    result="!quant.uniform<u8<0:15>:f32:1, {1.0:3, 0.25}>",
    how="the numbers [[2, 2], [-3, 50]] go to steps of 1 above 3 and steps of 0.25, up to 15",
    expect=[ui8([[5, 8], [0, 15]])],
)
derived_op(
    "uniform_dequantize",
    "per_axis",
    typed(i8([[1, 2], [3, 4]]), "!quant.uniform<i8:f32:0, {0.5:1, 2.0}>"),
    result=f32,
    how="(stored - zero point) * scale, by row",
    expect=[f32([[0, 0.5], [6, 8]])],
    exact=True,
)

op(
    "mhlo.stochastic_convert",
    "mhlo_to_i8",
    f32([1.25, 1.25, -1.75, 300, nan]),
    ui32([0, 2**31, 2**31, 0, 0]),
    result=i8,
)
op("mhlo.stochastic_convert", "mhlo_from_f16", f16([0.5, -0.5, 3]), ui16([2**15 - 1, 2**15, 0]), result=i32)
