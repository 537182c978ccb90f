"""The ops that are not structured: packing, softmax and Winograd's transforms."""

from typing import Any

import numpy as np

from assay.ir.elements import f32, i8, i32
from recorder.upstream import buffer, index, scalar, tensor, written
from recorder.values import ramp, uniform


def pack(name: str, how: str, x: Any, shape: tuple[int, ...], *others: Any, **options: Any) -> None:
    destination = np.zeros(shape, getattr(x, "array", x).dtype)
    written("pack", name, f"linalg.pack %a {how} into %b : $a -> $b", x, destination, *others, result="$b", **options)


def unpack(name: str, how: str, x: Any, shape: tuple[int, ...], **options: Any) -> None:
    destination = np.zeros(shape, getattr(x, "array", x).dtype)
    written("unpack", name, f"linalg.unpack %a {how} into %b : $a -> $b", x, destination, result="$b", **options)


TILES = "inner_dims_pos = [0, 1] inner_tiles = [2, 3]"
SHUFFLED = "outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [2, 3]"
pack("whole_tiles", TILES, ramp(i32, 4, 6), (2, 2, 2, 3))
pack("padded_and_shuffled", f"padding_value(%c : $c) {SHUFFLED}", ramp(i8, 4, 2, 5), (3, 2, 2, 2, 3), scalar(i8(-1)))
pack("no_padding_value", TILES, tensor(ramp(i32, 3, 6), "?x6"), (2, 2, 2, 3), undefined=True)
pack(
    "needless_padding",
    f"padding_value(%c : $c) {TILES}",
    tensor(ramp(i32, 2, 6), "?x6"),
    (2, 2, 2, 3),
    scalar(i32(0)),
    undefined=True,
)
written(
    "pack",
    "dynamic_tile",
    "linalg.pack %a padding_value(%c : $c) inner_dims_pos = [0] inner_tiles = [%d] into %b : $a -> $b",
    ramp(i32, 5),
    tensor(uniform(i32, 2, 3), "?x?"),
    scalar(i32(-1)),
    index(3),
    result="$b",
    expect=[i32([[1, 2, 3], [4, 5, -1]])],
)
unpack("whole_tiles", TILES, ramp(i32, 2, 2, 2, 3), (4, 6))
unpack("padded_and_shuffled", SHUFFLED, ramp(i8, 3, 2, 2, 2, 3), (4, 2, 5))
unpack("too_few_tiles", TILES, tensor(ramp(i32, 1, 2, 2, 3), "?x2x2x3"), (4, 6), undefined=True)

SOFTMAX = "linalg.softmax dimension({}) ins(%a : $a) outs(%b : $b)"
written("softmax", "last_axis", SOFTMAX.format(1) + " -> $b", uniform(f32, 2, 5), ramp(f32, 2, 5), result="$b")
written("softmax", "first_axis", SOFTMAX.format(0) + " -> $b", uniform(f32, 3, 2, 2), ramp(f32, 3, 2, 2), result="$b")
written(
    "softmax",
    "special_values",
    SOFTMAX.format(1) + " -> $b",
    f32([[1000, 1000], [-np.inf, 2], [np.nan, 1], [np.inf, 1], [-np.inf, -np.inf]]),
    ramp(f32, 5, 2),
    result="$b",
)
written(
    "softmax",
    "buffers",
    SOFTMAX.format(0),
    buffer(f32([[3, 0], [3, -np.inf]])),
    buffer(ramp(f32, 2, 2)),
    result="%b",
    expect=[f32([[0.5, 1], [0.5, 0]])],
)


def winograd(step: str, name: str, m: int, r: int, x: tuple[int, ...], output: tuple[int, ...]) -> None:
    op = f"winograd_{step}_transform"
    text = f"linalg.{op} fmr(F_{m}_{r}) ins(%a : $a) outs(%b : $b) -> $b"
    # The terms cancel, so the error follows their size.
    atol = 2e-3 if step == "output" and m + r > 5 else 4e-6
    written(op, f"f_{m}_{r}_{name}", text, uniform(f32, *x), uniform(f32, *output), result="$b", rtol=2e-6, atol=atol)


for m, r in [(2, 3), (4, 3), (2, 5)]:
    side = m + r - 1
    winograd("filter", "square", m, r, (2, r, r, 1), (side, side, 1, 2))
    winograd("input", "square", m, r, (1, side + m, side, 1), (side, side, 2, 1, 1, 1))
    winograd("output", "square", m, r, (side, side, 1, 2, 1, 1), (1, m, 2 * m, 1))
winograd("filter", "row", 2, 3, (2, 1, 3, 2), (1, 4, 2, 2))
winograd("input", "column", 2, 3, (2, 6, 2, 2), (4, 1, 2, 2, 2, 2))
winograd("output", "row", 2, 3, (1, 4, 2, 2, 2, 2), (2, 2, 4, 2))
