from typing import Any

from assay.ir import mlir
from assay.ir.elements import f32, i8, i16, i32, i64, ui8, ui16, ui32
from recorder.case import derived
from recorder.cases.tfl._quantized import CLAMPS, SPECIAL, STORAGES, anything, drawn, like, spanning
from recorder.tfl import op, quantized
from recorder.values import extremes, uniform

for name in ("add", "sub", "mul", "div"):
    op(name, "broadcasts", uniform(f32, 2, 1, 3), uniform(f32, 4, 1), exact=True)
    op(name, "stays_finite", SPECIAL[:, None], f32([0, -2, 3e38]), exact=True)
    for activation in CLAMPS:
        op(
            name,
            activation.lower(),
            uniform(f32, 12),
            uniform(f32, 12),
            fused_activation_function=activation,
            exact=True,
        )
    op(name, "i32", i32([[-70], [7], [0]]), i32([-3, 2, 9]))
    op(name, "i32_relu6", i32([[-70], [7], [0]]), i32([-3, 2, 9]), fused_activation_function="RELU6")

for name, width in (("add", 12), ("sub", 12), ("mul", 16)):
    op(name, "i64", i64([2**40, -5]), i64([3, 2**33]))
    options: dict[str, Any] = {} if name == "mul" else {"pot_scale_int16": False}
    for t in STORAGES:
        op(name, f"quantized_{t}", drawn(t, 56, 1), drawn(t, 56, width=5), result=spanning(t, width), **options)
        op(
            name,
            f"quantized_{t}_relu_n1_to_1",
            drawn(t, 300, width=2),
            drawn(t, 300, width=3),
            result=spanning(t, 4),
            fused_activation_function="RELU_N1_TO_1",
            **options,
        )
    for t in (i8, i16):
        step = 2.0**-t.limits.bits
        x, y = quantized(anything(t, 32, 1), 4 * step), quantized(anything(t, 32), step)
        op(name, f"ties_{t}", x, y, result=quantized(t, 8 * step), **options)
for t in (i8, ui8):
    x, y = (quantized(anything(i16, 600), 2**-15) for _ in range(2))
    op("mul", f"narrows_to_{t}", x, y, result=quantized(t, 1 / 128, t.limits.min + 128))
op("add", "i16", i16([1, -300]), i16([20, 7]))
op("mul", "complex", [1 + 2j, -3j], [2 - 1j, 4 + 0j])
DIVISION = mlir.single_op("tfl.div", ["tensor<i32>"] * 2, ["tensor<i32>"], {"fused_activation_function": '"NONE"'})
derived("div", "by_zero", DIVISION, 7, 0, how="There is no quotient, and TFLite's process traps.", error=True)
op(
    "div",
    "quantized",
    drawn(ui8, 56, 1),
    quantized(ui8([*range(1, 100, 4), *range(101, 256, 5)]), 0.031, 100),
    result=spanning(ui8, 12),
)

op("squared_difference", "f32", uniform(f32, 3, 1), uniform(f32, 4), exact=True)
op("squared_difference", "i32", i32([[-7], [100]]), i32([3, 0]))
op("squared_difference", "quantized", drawn(i8, 56, 1), drawn(i8, 56, width=5), result=spanning(i8, 40, low=0))

for t in (f32, i32):
    op("add_n", f"three_{t}", uniform(t, 2, 3), uniform(t, 2, 3), uniform(t, 2, 3))

for name in ("floor_div", "floor_mod"):
    for t in (i8, i16, i32):
        op(name, f"signs_{t}", t([[-7], [7], [0], [6]]), t([-3, 2]))
    op(name, "floats", f32([[-7.5], [1], [0], [6]]), f32([-2, 0.1, 3]), exact=True)
    op(name, "by_zero", 7, 0, error=True)
op("floor_div", "by_float_zero", 7.0, 0.0, error=True)
op("floor_mod", "by_float_zero", 7.0, 0.0)
op("floor_mod", "i64", i64([2**40 + 1, -9]), i64([-7, 4]))

for name in ("maximum", "minimum"):
    op(name, "special", SPECIAL[:, None], SPECIAL[[0, 5, 6, 12]], signed_zeros=True)
    for t in (i32, i64):
        op(name, f"{t}", extremes(t), t([1]))
    for t in STORAGES:
        x = drawn(t, 8, 1)
        op(name, f"quantized_{t}", x, like(x, anything(t, 4)))

op("pow", "floats", f32([[-2], [0], [0.5], [3]]), f32([-1, 0, 0.5, 2, 3]))
op("pow", "integers", i32([[-2], [0], [3]]), i32([0, 1, 2, 9]))
op("pow", "negative_exponent", 2, -1, error=True)
op("atan2", "quadrants", f32([1, 1, -1, -1, 0, -0.0]), f32([2, -2, 2, -2, -1, -1]), on="optimized")
for t in (i8, ui8, i16, ui16, i32, ui32):
    op("bitwise_xor", f"{t}", extremes(t), t([90]), on="optimized")
    op("right_shift", f"{t}", extremes(t)[:, None], t([0, 1, 7, 40]), on="optimized")
op("right_shift", "negative_count", i32([-8, 8]), i32([-1, -40]), on="optimized")
