"""Casts, rescaling, tables and the block-scaled formats."""

from typing import Any

import numpy as np

from assay.ir.elements import Array, Element, f4E2M1FN, f8E4M3FN, f8E5M2, f8E8M0FNU, f16, f32, i1, i8, i16, i32, i64
from recorder.cases.tosa._cases import INF, NAN, SPECIFICATION, const, of, op
from recorder.upstream import scalar, written
from recorder.values import uniform

FLOATS = [-INF, -3e9, -40000, -128.5, -2.5, -0.5, 0.49999997, 1.5, 2.5, 127.5, 40000, 3e9, INF]
for t in (i8, i16, i32):
    op("cast", f"f32_to_{t}", [f32(FLOATS)], of(t, len(FLOATS)))
    op("cast", f"f16_to_{t}", [f16([-INF, -300, -2.5, 3.5, 65504, INF])], of(t, 6))
    op("cast", f"{t}_to_f32", [t([t.limits.min, -1, t.limits.max])], of(f32, 3), exact=True)
    op("cast", f"{t}_to_i1", [t([0, 2, -1])], of(i1, 3))
    op("cast", f"i1_to_{t}", [i1([0, 1])], of(t, 2))
op("cast", "truncates", [i32([255, 256, -129])], of(i8, 3))
op("cast", "extends", [i8([-128, 127])], of(i32, 2))
op("cast", "f32_to_f16", [f32([1 + 2**-11, 1 + 3 * 2**-11, 70000, NAN])], of(f16, 4), exact=True)
op("cast", "to_f8E4M3FN", [f32([1.0625, 464, 465])], of(f8E4M3FN, 3), [f8E4M3FN([1, 448, NAN])])
op("cast", "to_f8E5M2", [f32([1.2, -70000])], of(f8E5M2, 2), [f8E5M2([1.25, -INF])])


def rescale(
    name: str, x: Array, to: Element, multiplier: Array, shift: list[int], zeros: tuple[int, int] = (0, 0), **more: Any
) -> None:
    settings = {
        "scale32": multiplier.dtype == i32.dtype,
        "rounding_mode": f"#tosa.rounding_mode<{more.pop('rounding', 'SINGLE')}_ROUND>",
        "per_channel": len(shift) > 1,
        "input_unsigned": False,
        "output_unsigned": False,
    }
    points = [const(np.array([zeros[0]]).astype(x.dtype)), const(np.array([zeros[1]]).astype(to.dtype))]
    op("rescale", name, [x, const(multiplier), const(i8(shift)), *points], of(to, *x.shape), **(settings | more))


SUMS = i32([-70000, -6, -3, -2, -1, 0, 1, 2, 3, 5, 6, 400, 70000])
for rounding in ("SINGLE", "DOUBLE"):
    rescale(f"ties_{rounding.lower()}", SUMS, i8, i32([2**30]), [32], (0, -3), rounding=rounding)
    rescale(
        f"per_channel_{rounding.lower()}",
        uniform(i32, 8, 3, low=-30000, high=30000),
        i8,
        i32([1518500250, 1073741824, 2147483647]),
        [39, 37, 40],
        (0, 5),
        rounding=rounding,
    )
rescale("widens", i8([-128, -7, 127]), i32, i32([1395864371]), [11], (-7, 0))
rescale("scale16", SUMS, i16, i16([23170]), [15])
rescale("from_unsigned", i8([0, 127, -128, -1]), i8, i32([2**30]), [30], (128, 0), input_unsigned=True)
rescale("to_unsigned", i8([-128, -100, 0, 127]), i8, i32([2**30]), [29], (0, 130), output_unsigned=True)
rescale("from_unsigned_i16", i16([0, 1, -32768, -1]), i16, i32([2**30]), [30], (32768, 0), input_unsigned=True)
rescale("to_unsigned_i16", i16([-32768, 0, 32767]), i16, i32([2**30]), [30], (0, 32768), output_unsigned=True)
rescale("inexact", i32([5, -7]), i8, i32([2**30]), [32], rounding="INEXACT", expect=[i8([1, -2])])
written(
    "rescale",
    "i48",
    """
    %x = arith.trunci %a : tensor<2xi64> to tensor<2xi48>
    %m = "tosa.const"() <{values = dense<16385> : tensor<1xi16>}> : () -> tensor<1xi16>
    %s = "tosa.const"() <{values = dense<44> : tensor<1xi8>}> : () -> tensor<1xi8>
    %from = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
    %to = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %r = tosa.rescale %x, %m, %s, %from, %to {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false,
        input_unsigned = false, output_unsigned = false}
        : (tensor<2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi32>) -> $r
    """,
    i64([2**46 + 12345, -(2**40)]),
    result=of(i32, 2),
)

for rounding in ("SINGLE", "DOUBLE"):
    for value, multiplier, shift in ((5, 2**30, 32), (-5, 2**30, 32), (-77777, 1518500250, 35), (7, -3, 1), (7, 9, 0)):
        op(
            "apply_scale",
            f"{rounding.lower()}_{value}_{shift}".replace("-", "minus_"),
            [scalar(i32(value)), scalar(i32(multiplier)), scalar(i8(shift))],
            rounding_mode=f"#tosa.rounding_mode<{rounding}_ROUND>",
        )

op("table", "i8", [i8([-128, -1, 0, 127]), uniform(i8, 256, low=-128, high=127)])
op("table", "i16", [i16([-32768, -129, -1, 0, 77, 32767]), uniform(i16, 513, low=-16000, high=16000)], of(i32, 6))

BLOCK = "#tosa.block_size<BLOCK_SIZE_32>"


def blocks(t: Element, *leads: list[float]) -> Array:
    """A block for each list, which zeros fill."""
    return t([value for lead in leads for value in (*lead, *[0] * (32 - len(lead)))])


op(
    "cast_from_block_scaled",
    "f4",
    [blocks(f4E2M1FN, [1.5, -6], [0.5]), f8E8M0FNU([4, 0.25])],
    of(f32, 64),
    [blocks(f32, [6, -24], [0.125])],
    block_size=BLOCK,
    exact=True,
)
op(
    "cast_to_block_scaled",
    "f4",
    [blocks(f32, [20, -5.5, 1], [6], [])],
    [of(f4E2M1FN, 96), of(f8E8M0FNU, 3)],
    [blocks(f4E2M1FN, [4, -1.5, 0], [3], []), f8E8M0FNU([4, 2, 2.0**-127])],
    block_size=BLOCK,
)
op(
    "cast_to_block_scaled",
    "fills_f8E4M3FN",
    [blocks(f32, [896, 1])],
    [of(f8E4M3FN, 32), of(f8E8M0FNU, 1)],
    [blocks(f8E4M3FN, [448, 0.5]), f8E8M0FNU([2])],
    block_size=BLOCK,
)
written(
    "cast_to_block_scaled",
    "mxint8_and_back",
    """
    %q:2 = tosa.cast_to_block_scaled %a {block_size = BLOCK_SIZE_32}
        : ($a) -> (tensor<32x!tosa.mxint8>, tensor<1xf8E8M0FNU>)
    %r = tosa.cast_from_block_scaled %q#0, %q#1 {block_size = BLOCK_SIZE_32}
        : (tensor<32x!tosa.mxint8>, tensor<1xf8E8M0FNU>) -> $a
    """,
    blocks(f32, [5, -0.1]),
    result="$a",
    expect=[blocks(f32, [5, -0.125])],
    how=SPECIFICATION,
    exact=True,
)
op(
    "matmul_t_block_scaled",
    "shares_b",
    [
        blocks(f4E2M1FN, [1, 2], [3], [-1], [0.5]).reshape(2, 1, 64),
        f8E8M0FNU([[[2, 4]], [[1, 8]]]),
        blocks(f4E2M1FN, [4, 1], [2]).reshape(1, 1, 64),
        f8E8M0FNU([[[0.5, 1]]]),
    ],
    of(f32, 2, 1, 1),
    [f32([[[6 + 24]], [[-2 + 8]]])],
    block_size=BLOCK,
    exact=True,
)
