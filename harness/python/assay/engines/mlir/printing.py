"""A function for `mlir-runner` that calls `@main` on constants, and prints each result's elements."""

from collections.abc import Sequence

from assay.engines.mlir.boundary import Signature, Slot
from assay.errors import Refusal
from assay.ir import mlir
from assay.ir.elements import Array

ENTRY = "show"


def _argument(slot: Slot, name: str, value: Array) -> list[str]:
    if value.dtype.kind == "V":
        value = value.view(slot.stored)
    literal = mlir.dense(value).rpartition(" : ")[0]
    if slot.kind == "scalar":
        number = literal.removeprefix("dense<").removesuffix(">")
        return [f"{name} = arith.constant {number}" + f" : {slot.text}" * (slot.element != "i1")]
    if slot.kind == "vector":
        return [f"{name} = arith.constant {literal} : {slot.text}"]
    tensor = mlir.tensor_type(value.shape, slot.element)
    lines = [f"{name}_ = arith.constant {literal} : {tensor}"]
    if slot.kind == "tensor":
        return [*lines, f"{name} = tensor.cast {name}_ : {tensor} to {slot.text}"]
    memref = tensor.replace("tensor", "memref", 1)
    return [
        *lines,
        f"{name}_own = memref.alloc() : {memref}",
        f"bufferization.materialize_in_destination {name}_ in writable {name}_own : ({tensor}, {memref}) -> ()",
        f"{name} = memref.cast {name}_own : {memref} to {slot.text}",
    ]


def _printed(slot: Slot, name: str) -> list[str]:
    """One line for the result."""
    if slot.shape is None or slot.element.startswith(("complex", "ui", "!")):
        raise Refusal(f"vector.print cannot show a {slot.text}")
    if slot.kind in ("scalar", "vector"):
        return [f"vector.print {name} : {slot.text}"]
    lines = []
    for axis in range(len(slot.shape)):
        lines += [
            f"{name}_axis{axis} = arith.constant {axis} : index",
            f"{name}_size{axis} = {slot.kind}.dim {name}, {name}_axis{axis} : {slot.text}",
            f"scf.for {name}_at{axis} = %zero to {name}_size{axis} step %one {{",
        ]
    position = ", ".join(f"{name}_at{axis}" for axis in range(len(slot.shape)))
    return [
        *lines,
        f"{name}_e = {'tensor.extract' if slot.kind == 'tensor' else 'memref.load'} {name}[{position}] : {slot.text}",
        f"vector.print {name}_e : {slot.element} punctuation <comma>",
        *"}" * len(slot.shape),
        "vector.print punctuation <newline>",
    ]


def with_printer(text: str, inputs: Sequence[Array]) -> str:
    """The module with that function, named ENTRY."""
    signature = Signature.parse(text)
    arguments = [f"%a{index}" for index in range(len(signature.arguments))]
    results = [f"%r{index}" for index in range(len(signature.results))]
    lines = ["%zero = arith.constant 0 : index", "%one = arith.constant 1 : index"]
    for slot, name, value in zip(signature.arguments, arguments, inputs, strict=True):
        lines += _argument(slot, name, value)
    lines.append(f"{', '.join(results)} = " * bool(results) + signature.call(arguments))
    for slot, name in zip(signature.results, results, strict=True):
        lines += _printed(slot, name)
    body = "".join(f"    {line}\n" for line in [*lines, "func.return"])
    return f"{text[: signature.start]}func.func @{ENTRY}() {{\n{body}  }}\n  {text[signature.start :]}"
