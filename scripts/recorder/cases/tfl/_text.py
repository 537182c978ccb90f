"""The text of a one-op model that TensorFlow's importer cannot give."""

from collections.abc import Sequence

from recorder import mlir
from recorder.elements import element_of
from recorder.tfl import Operand


def _type(operand: Operand | None) -> str:
    if operand is None:
        return "none"
    if operand.scale is None:
        return mlir.type_of(operand.array)
    return mlir.tensor_type(operand.array.shape, mlir.uniform_quantized(element_of(operand.array.dtype), operand.scale))


def spelled(op: str, operands: Sequence[Operand | None], attributes: str, results: Sequence[str]) -> str:
    """Quantized operands have one scale and no zero point."""
    arguments, lines = [], ['%none = "tfl.no_value"() {value} : () -> none']
    for index, operand in enumerate(operands):
        if operand and operand.role == "input":
            arguments.append(f"%operand{index}: {_type(operand)}")
        elif operand:
            kind, qtype = ("const", "") if operand.scale is None else ("qconst", f"qtype = {_type(operand)}, ")
            value = f"{{{qtype}value = {mlir.dense(operand.array)}}}"
            lines.append(f'%operand{index} = "tfl.pseudo_{kind}"() {value} : () -> {_type(operand)}')
    names = ", ".join(f"%operand{index}" if operand else "%none" for index, operand in enumerate(operands))
    outputs, types = ", ".join(f"%{index}" for index in range(len(results))), ", ".join(results)
    lines.append(f'{outputs} = "tfl.{op}"({names}) {attributes} : ({", ".join(map(_type, operands))}) -> ({types})')
    body = "\n  ".join([*lines, f"return {outputs} : {types}"])
    return f"func.func @main({', '.join(arguments)}) -> ({types}) {{\n  {body}\n}}"
