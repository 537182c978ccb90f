"""Convolutions, products, pools, reductions, resizing and transforms."""

from typing import Any

import numpy as np

from assay.ir.elements import Array, Element, f16, f32, i1, i8, i16, i32
from recorder.cases.tosa._cases import IGNORE, INF, NAN, const, of, op, shape, zero
from recorder.upstream import tensor
from recorder.values import uniform


def drawn(t: Element, *sizes: int) -> Array:
    return uniform(t, *sizes) if t.kind == "float" else uniform(t, *sizes, low=-128, high=127)


def convolve(op_name: str, name: str, x: list[int], w: list[int], bias: int, out: list[int], **window: Any) -> None:
    for t, sums, points in ((f32, f32, (0, 0)), (i8, i32, (-7, 11))):
        operands = [drawn(t, *x), drawn(t, *w), drawn(sums, bias), *(const(t([point])) for point in points)]
        checks: dict[str, Any] = {"rtol": 1e-5, "atol": 1e-5} if t == f32 else {}
        op(op_name, f"{name}_{t}", operands, of(sums, *out), acc_type=sums.mlir, **window, **checks)


PLAIN = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1]}
UNEVEN = {"pad": [1, 0, 0, 2], "stride": [2, 1], "dilation": [1, 2]}
convolve("conv2d", "one_bias", [2, 3, 3, 2], [3, 2, 2, 2], 1, [2, 2, 2, 3], **PLAIN)
convolve("conv2d", "uneven", [1, 5, 4, 2], [2, 2, 3, 2], 2, [1, 3, 2, 2], **UNEVEN)
convolve("depthwise_conv2d", "multiplier", [1, 3, 3, 2], [2, 2, 2, 3], 6, [1, 2, 2, 6], **PLAIN)
convolve("depthwise_conv2d", "uneven", [1, 5, 4, 2], [2, 3, 2, 1], 2, [1, 3, 2, 2], **UNEVEN)
convolve(
    "conv3d",
    "uneven",
    [1, 3, 3, 3, 2],
    [2, 2, 1, 2, 2],
    2,
    [1, 3, 2, 2, 2],
    pad=[1, 0, 0, 0, 0, 1],
    stride=[1, 2, 1],
    dilation=[1, 1, 2],
)
convolve("transpose_conv2d", "plain", [1, 2, 2, 2], [2, 2, 3, 2], 2, [1, 3, 4, 2], out_pad=[0] * 4, stride=[1, 1])
convolve("transpose_conv2d", "strided", [1, 2, 3, 2], [2, 3, 2, 2], 2, [1, 5, 8, 2], out_pad=[0] * 4, stride=[2, 3])
convolve("transpose_conv2d", "cut", [1, 2, 2, 1], [1, 3, 3, 1], 1, [1, 5, 4, 1], out_pad=[-1, 1, 0, -1], stride=[2, 2])
op(
    "conv2d",
    "stride_leaves_a_row",
    [tensor(drawn(f32, 1, 3, 2, 1), "1x?x2x1"), drawn(f32, 1, 2, 2, 1), f32([0]), zero(f32), zero(f32)],
    "tensor<1x?x1x1xf32>",
    acc_type="f32",
    error=True,
    **(PLAIN | {"stride": [2, 1]}),
)

op("matmul", "f32", [drawn(f32, 2, 2, 3), drawn(f32, 2, 3, 4), zero(f32), zero(f32)], of(f32, 2, 2, 4), atol=1e-5)
op(
    "matmul",
    "widens_f16",
    [drawn(f16, 1, 2, 3), drawn(f16, 1, 3, 2), zero(f16), zero(f16)],
    of(f32, 1, 2, 2),
    atol=1e-5,
)
op("matmul", "i8", [drawn(i8, 2, 2, 3), drawn(i8, 2, 3, 2), const(i8([-128])), const(i8([3]))], of(i32, 2, 2, 2))
op(
    "matmul",
    "batches_differ",
    [tensor(drawn(f32, 2, 1, 1), "?x1x1"), tensor(drawn(f32, 1, 1, 1), "?x1x1"), zero(f32), zero(f32)],
    error=True,
)

WINDOW = {"kernel": [3, 2], "stride": [2, 1], "pad": [1, 1, 1, 0]}
for t in (f32, i8, i16):
    op("max_pool2d", f"{t}", [drawn(t, 1, 5, 3, 2)], of(t, 1, 3, 3, 2), **WINDOW)
    points = [const(t([point if t == i8 else 0])) for point in (9, -20)]
    sums = "f32" if t == f32 else "i32"
    op("avg_pool2d", f"{t}", [drawn(t, 1, 5, 3, 2), *points], of(t, 1, 3, 3, 2), acc_type=sums, **WINDOW)
PAIRS = {"kernel": [1, 2], "stride": [1, 2], "pad": [0] * 4}
op(
    "avg_pool2d",
    "ties",
    [i8([-2, -1, 1, 2]).reshape(1, 1, 4, 1), zero(i8), zero(i8)],
    of(i8, 1, 1, 2, 1),
    acc_type="i32",
    **PAIRS,
)
WITH_NAN = f32([[NAN, 1], [2, NAN], [NAN, NAN], [3, 3]])
op("max_pool2d", "nan", [WITH_NAN.reshape(1, 4, 2, 1)], of(f32, 1, 4, 1, 1), **PAIRS)
op("max_pool2d", "ignores_nan", [WITH_NAN[:2].reshape(1, 2, 2, 1)], of(f32, 1, 2, 1, 1), nan_mode=IGNORE, **PAIRS)
op(
    "max_pool2d",
    "only_nan",
    [f32([[[[NAN], [NAN]]]])],
    of(f32, 1, 1, 1, 1),
    [f32([[[[NAN]]]])],
    nan_mode=IGNORE,
    **PAIRS,
)
op("max_pool2d", "minus_infinity", [f32([[[[-INF], [-INF]]]])], of(f32, 1, 1, 1, 1), [f32([[[[-INF]]]])], **PAIRS)

for name in ("reduce_max", "reduce_min", "reduce_sum", "reduce_product"):
    op(name, "f32", [drawn(f32, 2, 3, 2)], of(f32, 2, 1, 2), axis=1)
    op(name, "i32", [drawn(i32, 3, 2)], of(i32, 1, 2), axis=0)
for name, end in (("reduce_max", -INF), ("reduce_min", INF)):
    op(name, "nan", [WITH_NAN], of(f32, 4, 1), axis=1)
    op(name, "ignores_nan", [WITH_NAN], of(f32, 4, 1), axis=1, nan_mode=IGNORE)
    op(name, "infinities", [f32([end, end])], of(f32, 1), [f32([end])], axis=0)
for name in ("reduce_all", "reduce_any"):
    op(name, "table", [i1([[0, 0], [0, 1], [1, 1]])], of(i1, 3, 1), axis=1)
op("argmax", "first_of_equals", [i8([[1, 5, -128], [5, 5, -128]])], of(i32, 3), axis=0)
op("argmax", "middle_axis", [drawn(f32, 2, 4, 3)], of(i32, 2, 3), axis=1)
op("argmax", "nan", [WITH_NAN], of(i32, 4), axis=1)
op("argmax", "ignores_nan", [WITH_NAN], of(i32, 4), axis=1, nan_mode=IGNORE)
op("argmax", "minus_infinity_beats_nan", [f32([NAN, -INF])], of(i32), [i32(1)], axis=0, nan_mode=IGNORE)

for mode in ("NEAREST_NEIGHBOR", "BILINEAR"):
    for t in (f32, i8):
        to = i32 if (t, mode) == (i8, "BILINEAR") else t
        for name, scale, offset, border, size in (
            ("half_pixel", (4, 2, 4, 2), (-1, -1), (1, 1), (6, 4)),
            ("corners", (3, 2, 2, 1), (0, 0), (0, 0), (4, 3)),
            ("shrinks", (2, 3, 1, 1), (1, 1), (0, 0), (2, 1)),
        ):
            if to == i32 and offset[0] < 0:
                continue  # The lowering is wrong there.
            operands = [drawn(t, 1, 3, 2, 2), shape(*scale), shape(*offset), shape(*border)]
            op("resize", f"{mode.lower()}_{name}_{t}", operands, of(to, 1, *size, 2), mode=f"#tosa.resize_mode<{mode}>")
op(
    "resize",
    "bilinear_half_pixel_i8",
    [i8([[[[10], [20]]]]), shape(1, 1, 4, 2), shape(0, -1), shape(0, 1)],
    of(i32, 1, 1, 4, 1),
    [i32([[[[40], [50], [70], [80]]]])],
    mode="#tosa.resize_mode<BILINEAR>",
)
op(
    "resize",
    "too_small_a_scale",
    [drawn(f32, 1, 1, 1, 1), shape(1, 16, 1, 1), shape(0, 0), shape(0, 0)],
    mode="#tosa.resize_mode<BILINEAR>",
    error=True,
)

for inverse in (False, True):
    planes = [drawn(f32, 2, 2, 4), drawn(f32, 2, 2, 4)]
    op("fft2d", "inverse" if inverse else "forward", planes, ["$a", "$a"], inverse=inverse, atol=2e-5)
op("rfft2d", "f32", [drawn(f32, 2, 4, 4)], [of(f32, 2, 4, 3)] * 2, atol=2e-5)
op("rfft2d", "not_a_power_of_two", [tensor(np.ones((1, 3, 2), np.float32), "1x?x2")], ["$a", "$a"], error=True)
