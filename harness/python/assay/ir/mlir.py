"""MLIR's spelling of types, literals and attributes. Every number reads back exactly."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from assay.ir.elements import Array, Element, element_of, f32

Shape: TypeAlias = Sequence[int | None] | None
"""`None` is unranked, and a size of `None` or -1 is dynamic."""

_LONGEST_LIST = 256


def sizes(shape: Shape) -> list[str]:
    return ["*"] if shape is None else ["?" if size is None or size < 0 else str(size) for size in shape]


def tensor_type(shape: Shape, element: Element | str) -> str:
    return f"tensor<{'x'.join([*sizes(shape), element if isinstance(element, str) else element.mlir])}>"


def type_of(array: Array) -> str:
    return tensor_type(array.shape, element_of(array.dtype))


def uniform_quantized(
    storage: Element,
    scale: float | Sequence[float],
    zero_point: int | Sequence[int] = 0,
    *,
    axis: int | None = None,
    bounds: tuple[int, int] | None = None,
    expressed: Element = f32,
) -> str:
    """A `!quant.uniform` element type: per tensor, or with `axis` one scale for each index along it."""
    scales, zero_points = np.broadcast_arrays(np.atleast_1d(scale), zero_point)
    pairs = ",".join(
        _decimal(repr(float(s))) + (f":{z}" if z else "") for s, z in zip(scales, zero_points, strict=True)
    )
    stored = storage.mlir.replace("ui", "u") + (f"<{bounds[0]}:{bounds[1]}>" if bounds else "")
    parameters = f", {pairs}" if axis is None else f":{axis}, {{{pairs}}}"
    return f"!quant.uniform<{stored}:{expressed.mlir}{parameters}>"


def quoted(text: str | bytes) -> str:
    data = text.encode() if isinstance(text, str) else text
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data) + '"'


def _decimal(text: str) -> str:
    """MLIR reads a number without a point as an integer."""
    return text if "." in text else text.replace("e", ".0e")


def float_literal(value: Any) -> str:
    """The shortest decimal that gives this numpy scalar back; the bits of a NaN or an infinity."""
    exact = float(value)
    if not np.isfinite(exact):
        return f"0x{np.asarray(value).tobytes()[::-1].hex().upper()}"
    if exact.is_integer() and abs(exact) < 1e9:
        return repr(exact)
    with np.errstate(over="ignore"):
        rounded = (float(f"{exact:.{digits}e}") for digits in range(17))
        return _decimal(repr(next(number for number in rounded if type(value)(number) == value)))


def _scalar(value: Any, element: Element) -> str:
    match element.kind:
        case "bool":
            return "true" if value else "false"
        case "float":
            return float_literal(value)
        case "complex":
            return f"({float_literal(value.real)}, {float_literal(value.imag)})"
        case "string":
            return quoted(value)
        case _:
            return str(int(value))


def _nested(values: Any, element: Element) -> str:
    if not isinstance(values, np.ndarray):
        return _scalar(values, element)
    return "[" + ", ".join(_nested(row, element) for row in values) + "]"


def dense(array: Array) -> str:
    """A typed literal. A quantized array is written as its storage integers."""
    element = element_of(array.dtype).storage
    if element.kind != "string":
        array = array.view(element.dtype)
    if array.size == 0:
        content = ""
    elif element.kind != "string" and array.tobytes() == array.flat[:1].tobytes() * array.size:
        content = _scalar(array.flat[0], element)
    elif array.size > _LONGEST_LIST and element.kind not in ("bool", "string") and element.limits.bits >= 8:
        content = f'"0x{array.tobytes().hex().upper()}"'
    else:
        content = _nested(array[()], element)
    return f"dense<{content}> : {type_of(array)}"


def bracketed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def dictionary(attributes: Mapping[str, str | None]) -> str:
    """An attribute dictionary in MLIR's order. A value of `None` makes a unit attribute."""
    entries = (name if value is None else f"{name} = {value}" for name, value in sorted(attributes.items()))
    return "{" + ", ".join(entries) + "}"


def single_op(
    name: str, operand_types: Sequence[str], result_types: Sequence[str], attributes: Mapping[str, str | None]
) -> str:
    """A function `@main` that applies one op, in generic form, to its arguments and returns every result."""
    operands = [f"%arg{index}" for index in range(len(operand_types))]
    results = ", ".join(f"%{index}" for index in range(len(result_types)))
    arguments = ", ".join(f"{operand}: {type_}" for operand, type_ in zip(operands, operand_types, strict=True))
    types = ", ".join(result_types)
    op = f'"{name}"({", ".join(operands)})' + (f" {dictionary(attributes)}" if attributes else "")
    op += f" : ({', '.join(operand_types)}) -> {types if len(result_types) == 1 else f'({types})'}"
    body = f"{results} = {op}\n  return {results} : {types}" if result_types else f"{op}\n  return"
    return f"func.func @main({arguments}) -> ({types}) {{\n  {body}\n}}"


def module_body(module: str) -> str:
    """What a printed module holds between its first line and its last."""
    return textwrap.dedent("\n".join(module.strip().splitlines()[1:-1]))
