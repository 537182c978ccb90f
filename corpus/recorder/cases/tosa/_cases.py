"""Cases of one `tosa` op, recorded through MLIR's lowering to `linalg` unless they state their results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assay.ir import mlir
from assay.ir.elements import Element, as_array, i64
from recorder import upstream
from recorder.case import take_checks

SPECIFICATION = "the TOSA specification"
NAN, INF = float("nan"), float("inf")
IGNORE = "#tosa.nan_mode<IGNORE>"


@dataclass(frozen=True)
class Constant:
    """An operand that the program spells out, as the op that gives it."""

    text: str
    type: str


def const(value: Any) -> Constant:
    array = as_array(value)
    type_ = mlir.type_of(array)
    return Constant(f'"tosa.const"() <{{values = {mlir.dense(array)}}}> : () -> {type_}', type_)


def shape(*sizes: int) -> Constant:
    values = mlir.dense(i64(sizes)).replace("i64", "index")
    type_ = f"!tosa.shape<{len(sizes)}>"
    return Constant(f"tosa.const_shape {{values = {values}}} : () -> {type_}", type_)


def zero(element: Element) -> Constant:
    return const(element([0]))


def of(element: Element | str, *sizes: int) -> str:
    return mlir.tensor_type(sizes, element)


def _attribute(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int():
            return f"{value} : i32"
        case list():
            return f"array<i64: {', '.join(map(str, value))}>"
        case _:
            return str(value)


def op(
    op_name: str,
    name: str,
    operands: Sequence[Any],
    result: str | Sequence[str] = "$a",
    expect: Sequence[Any] | None = None,
    **attributes: Any,
) -> None:
    """`result` is as in `upstream.spelled`. An `int` attribute is an `i32`, and a list an `array<i64>`."""
    checks = take_checks(attributes)
    arguments = [operand for operand in operands if not isinstance(operand, Constant)]
    letters = iter("abcdefg")
    lines, values, types = [], [], []
    for at, operand in enumerate(operands):
        if isinstance(operand, Constant):
            lines.append(f"%c{at} = {operand.text}")
        values.append(f"%c{at}" if isinstance(operand, Constant) else f"%{next(letters)}")
        types.append(operand.type if isinstance(operand, Constant) else values[-1].replace("%", "$"))
    named = "%r" if isinstance(result, str) else f"%r:{len(result)}"
    settings = mlir.dictionary({key: _attribute(value) for key, value in attributes.items()})
    lines.append(f'{named} = "tosa.{op_name}"({", ".join(values)}) {settings} : ({", ".join(types)}) -> ($r)')
    upstream.written(
        op_name, name, "\n".join(lines), *arguments, result=result, expect=expect, how=SPECIFICATION, **checks
    )
