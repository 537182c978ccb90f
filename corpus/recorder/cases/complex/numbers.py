"""Complex scalars, each op applied to a tensor of them."""

from collections.abc import Sequence
from typing import Any

from assay.ir import mlir
from assay.ir.elements import Array, Element, c64, c128, element_of, f32, f64, i1, i32, i64
from recorder.upstream import scalar, written
from recorder.values import uniform

NAN, INF = float("nan"), float("inf")


def each(op_name: str, name: str, operands: Sequence[Array], to: Element, **options: Any) -> None:
    letters = "ab"[: len(operands)]
    elements = [element_of(operand.dtype).mlir for operand in operands]
    lines = [f"  %{letter}i = tensor.extract %{letter}[%i] : ${letter}" for letter in letters]
    values = ", ".join(f"%{letter}i" for letter in letters)
    lines.append(f'  %y = "complex.{op_name}"({values}) : ({", ".join(elements)}) -> {to.mlir}')
    body = ["tensor.generate {", "^bb0(%i: index):", *lines, f"  tensor.yield %y : {to.mlir}", "} : $r"]
    written(op_name, name, "\n".join(body), *operands, result=mlir.tensor_type(operands[0].shape, to), **options)


AXES = [1, -2, 3j, -0.5j, complex(-4, -0.0), 3 - 4j]
for t, part, error in ((c64, f32, 4e-6), (c128, f64, 1e-14)):
    close = {"rtol": error, "atol": error}
    for op_name in ("cos", "exp", "expm1", "log", "rsqrt", "sign", "sin", "sqrt", "tan", "tanh"):
        each(op_name, f"{t}", [t([*uniform(t, 6, low=-2, high=2), *AXES[:4]])], t, **close)
    each("log1p", f"{t}", [uniform(t, 6)], t, **close)
    for op_name in ("conj", "neg"):
        each(op_name, f"{t}", [t([*AXES, complex(INF, NAN)])], t, exact=True, signed_zeros=True)
    for op_name in ("re", "im", "abs", "angle"):
        each(op_name, f"{t}", [t([*AXES, 0, complex(1e30, 1e30), complex(-INF, 1)])], part)
    for op_name in ("add", "sub", "mul"):
        each(op_name, f"{t}", [uniform(t, 6), uniform(t, 6)], t, exact=True)
    for op_name in ("div", "pow", "atan2"):
        each(op_name, f"{t}", [uniform(t, 6, low=-2, high=2), uniform(t, 6, low=-2, high=2)], t, **close)
    each("powi", f"{t}", [t([1 + 1j, 2, -1j, 0, 3 - 1j]), i32([4, -2, 3, 0, 1])], t, **close)
    for op_name in ("eq", "neq"):
        each(op_name, f"{t}", [t([1 + 2j, 1 + 2j, 1 + 2j, 0, NAN]), t([1 + 2j, 1, 2j, -0.0, NAN])], i1)
    each("create", f"{t}", [part([1, INF, -0.0]), part([NAN, 2, -0.0])], t, exact=True, signed_zeros=True)
    written("constant", f"{t}", f"complex.constant [0.1 : {part}, -2.0 : {part}] : $r", result=t.mlir, exact=True)

each("div", "without_overflow", [c64([1e30 + 1e30j, 1]), c64([2e30 + 2e30j, INF])], c64)
each("mul", "recovers_no_infinity", [c64([complex(INF, INF)]), c64([1])], c64)
each("pow", "of_zero", [c64([0, 0, 5j]), c64([0, 2, 0])], c64)
each("sign", "of_zero", [c64([0])], c64)
each("sqrt", "branch_cut", [c64([-4, complex(-4, -0.0)])], c64)
each("log", "branch_cut", [c64([-1, complex(-1, -0.0), 0])], c64)

LAYOUT = "the op's definition: the real part comes first in memory"
written("bitcast", "to_i64", "complex.bitcast %a : $a to $r", scalar(c64(1 - 2j)), result="i64",
        expect=[c64([1 - 2j]).view(i64.dtype)[0]], how=LAYOUT)  # fmt: skip
written(
    "bitcast",
    "through_i128",
    """
    %bits = complex.bitcast %a : $a to i128
    %low = arith.trunci %bits : i128 to i64
    %back = complex.bitcast %bits : i128 to $a
    return %low, %back : i64, $a
    """,
    scalar(c128(1 - 2j)),
    result=["i64", "$a"],
    expect=[f64([1]).view(i64.dtype)[0], c128(1 - 2j)],
    how=LAYOUT,
)
