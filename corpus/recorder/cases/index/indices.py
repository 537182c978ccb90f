"""The `index` dialect, with 64 bits. Each op is applied to tensors of operands."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from assay.ir.elements import i8, i64
from recorder.upstream import index, scalar, tensor, written

LOWEST = -(2**63)
PAIRS = list(product([LOWEST, -7, -1, 0, 2, 2**63 - 1], repeat=2))


def each(op_name: str, name: str, pairs: Sequence[Sequence[int]], to: str = "index", **checks: Any) -> None:
    operands = f" {name}(%x, %y)" if op_name == "cmp" else " %x, %y"
    body = f"""
        tensor.generate {{
        ^bb0(%i: index):
          %x = tensor.extract %a[%i] : $a
          %y = tensor.extract %b[%i] : $b
          %z = index.{op_name}{operands}
          tensor.yield %z : {to}
        }} : $r
    """
    sides = [tensor(i64(side), element="index") for side in zip(*pairs, strict=True)]
    written(op_name, name, body, *sides, result=f"tensor<{len(pairs)}x{to}>", **checks)


for op_name in ("add", "sub", "mul", "and", "or", "xor", "maxs", "maxu", "mins", "minu"):
    each(op_name, "corners", PAIRS)
for op_name in ("divs", "divu", "ceildivs", "ceildivu", "floordivs", "rems", "remu"):
    pairs = [(x, y) for x, y in PAIRS if y != 0 and (x, y) != (LOWEST, -1)]
    expect = [i64([-(-x // y) for x, y in pairs])] if op_name == "ceildivs" else None  # Its lowering overflows.
    each(op_name, "corners", pairs, expect=expect)
    each(op_name, "by_zero", [(1, 0)], undefined=True)
    if op_name.endswith("divs"):
        each(op_name, "overflows", [(LOWEST, -1)], undefined=True)
for op_name in ("shl", "shrs", "shru"):
    each(op_name, "corners", list(product([LOWEST, -7, 5], [0, 1, 63])))
for predicate in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"):
    each("cmp", predicate, list(product([-1, 0, 2], repeat=2)), "i1")

for op_name in ("casts", "castu"):
    written(op_name, "widens", f"index.{op_name} %a : i8 to index", scalar(i8(-2)), result="index")
    written(op_name, "narrows", f"index.{op_name} %a : index to i8", index(385), result="i8")
written("constant", "negative", "index.constant -3", result="index")
written("constant", "boolean", "index.bool.constant true", result="i1")
written("sizeof", "bits", "index.sizeof", result="index")
