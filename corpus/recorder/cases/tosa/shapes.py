"""Arithmetic on shapes, which MLIR does not lower. A case shows its shape as that of a tiled element."""

from typing import Any

import numpy as np

from assay.ir.elements import i8, i32
from recorder.cases.tosa._cases import SPECIFICATION, Constant, const, shape
from recorder.upstream import tensor, written


def op(op_name: str, name: str, operands: list[Constant], sizes: list[int], **checks: Any) -> None:
    result = f"!tosa.shape<{len(sizes)}>"
    lines = [f"%{at} = {operand.text}" for at, operand in enumerate(operands)]
    values = ", ".join(f"%{at}" for at in range(len(operands)))
    lines.append(f"%s = tosa.{op_name} {values} : ({', '.join(operand.type for operand in operands)}) -> {result}")
    lines.append(f"%r = tosa.tile %a, %s : ($a, {result}) -> $r")
    one, tiled = np.ones([1] * len(sizes), np.int8), f"tensor<{'?x' * len(sizes)}i8>"
    expect = [np.ones(sizes, np.int8)]
    written(op_name, name, "\n".join(lines), one, result=tiled, expect=expect, how=SPECIFICATION, **checks)


for op_name, sizes in {
    "add": [9, 9],
    "sub": [5, 3],
    "mul": [14, 18],
    "div_floor": [3, 2],
    "div_ceil": [4, 2],
    "max": [7, 6],
    "min": [2, 3],
}.items():
    op(f"{op_name}_shape", "pairs", [shape(7, 6), shape(2, 3)], sizes)
op("mod_shape", "pairs", [shape(7, 2), shape(4, 3)], [3, 2])
for op_name in ("div_floor", "div_ceil", "mod"):
    op(f"{op_name}_shape", "by_zero", [shape(1), shape(0)], [1], undefined=True)
    op(f"{op_name}_shape", "negative", [shape(-1), shape(2)], [1], undefined=True)
op("exp2_shape", "small", [shape(0, 3)], [1, 8])
op("exp2_shape", "negative", [shape(-1)], [1], undefined=True)
for op_name, sizes in (("log2_floor_shape", [2, 3]), ("log2_ceil_shape", [3, 3])):
    op(op_name, "small", [shape(5, 8)], sizes)
    op(op_name, "of_zero", [shape(0)], [1], undefined=True)
op("concat_shape", "two", [shape(2), shape(1, 3)], [2, 1, 3])
op("slice_shape", "middle", [shape(2, 3, 4, 5), const(i32([1])), const(i32([2]))], [3, 4])

written(
    "dim",
    "dynamic",
    """
    %s = tosa.dim %b {axis = 1 : i32} : ($b) -> !tosa.shape<1>
    %r = tosa.tile %a, %s : ($a, !tosa.shape<1>) -> $r
    """,
    i8([7]),
    tensor(i8([[1, 2, 3]]), "?x?"),
    result="tensor<?xi8>",
    expect=[i8([7, 7, 7])],
    how=SPECIFICATION,
)
