"""Spells one op, with its attributes and regions, from Python values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay.ir import mlir
from assay.ir.elements import Array, Element, as_array, element_of, f32, i64

# The kind of each enum attribute.
_ENUMS = {
    "comparison_direction": "comparison_direction",
    "compare_type": "comparison_type",
    "fft_type": "fft_type",
    "rng_algorithm": "rng_algorithm",
    "rng_distribution": "rng_distribution",
    "transpose_a": "transpose",
}


@dataclass(frozen=True)
class Operand:
    array: Array
    type: str


def typed(value: Any, declared: str) -> Operand:
    """An operand with a declared type of its own: a whole type, or an element type such as a quantized one."""
    array = as_array(value)
    return Operand(array, declared if declared.startswith("tensor<") else mlir.tensor_type(array.shape, declared))


def as_operand(value: Any) -> Operand:
    return value if isinstance(value, Operand) else typed(value, mlir.type_of(as_array(value)))


def record(kind: str, dialect: str = "stablehlo", **fields: Any) -> str:
    """A structured attribute, as in `record("gather", offset_dims=[1], index_vector_dim=1)`."""
    return f"#{dialect}.{kind}<{', '.join(f'{name} = {value}' for name, value in fields.items())}>"


def region(arguments: Sequence[Element | str], text: str) -> str:
    """A region whose arguments are %a, %b, ...: scalars of the given element types, or of whole types."""
    types = (mlir.tensor_type([], each) if isinstance(each, Element) else each for each in arguments)
    header = ", ".join(f"%{chr(ord('a') + index)}: {type_}" for index, type_ in enumerate(types))
    return f"{{\n  ^bb0({header}):\n    {text.strip()}\n  }}"


def body(name: str, *elements: Element | str) -> str:
    """A region that applies a binary op to each pair of scalars, as the body of a reduction does."""
    types = [mlir.tensor_type([], element) for element in elements]
    letters = [f"%{chr(ord('a') + index)}" for index in range(2 * len(types))]
    lines = [
        f'%r{i} = "stablehlo.{name}"({letters[i]}, {letters[i + len(types)]}) : ({t}, {t}) -> {t}'
        for i, t in enumerate(types)
    ]
    results = ", ".join(f"%r{index}" for index in range(len(types)))
    lines.append(f'"stablehlo.return"({results}) : ({", ".join(types)}) -> ()')
    return region(types + types, "\n    ".join(lines))


def _attribute(dialect: str, name: str, value: Any) -> str | None:
    match value:
        case None:
            return None
        case str():
            return f"#{dialect}<{_ENUMS[name]} {value}>" if name in _ENUMS else value
        case bool():
            return str(value).lower()
        case np.ndarray():
            return mlir.dense(value)
        case np.integer():
            return f"{value} : {element_of(value.dtype).mlir}"
        case int():
            return f"{value} : i64"
        case float():
            return f"{mlir.float_literal(f32(value)[()])} : f32"
        case [[*_], *_]:
            return mlir.dense(i64(value))
        case [bool(), *_]:
            return f"array<i1: {', '.join(str(flag).lower() for flag in value)}>"
        case _:
            return f"array<i64: {', '.join(map(str, value))}>" if value else "array<i64>"


def attributes_of(name: str, values: Mapping[str, Any]) -> dict[str, str | None]:
    dialect = name.partition(".")[0]
    spelled = {key: _attribute(dialect, key, value) for key, value in values.items()}
    return {key: text and as_mhlo(text) for key, text in spelled.items()} if dialect == "mhlo" else spelled


def result_types(result: Any, first: Operand | None) -> list[str]:
    """A shape or an element type takes the other half of the type from the first operand."""
    if isinstance(result, list):
        return [text for each in result for text in result_types(each, first)]
    if isinstance(result, str) and not result.startswith("!quant"):
        return [result]
    assert first, "an op without operands needs its whole result type"
    if isinstance(result, tuple):
        return [mlir.tensor_type(result, re.sub(r"^tensor<(?:[\d?]+x)*(.*)>$", r"\1", first.type))]
    return [mlir.tensor_type(first.array.shape, result)]


def function(
    name: str,
    operands: Sequence[Operand],
    results: Sequence[str],
    attributes: Mapping[str, str | None],
    regions: Sequence[str],
) -> str:
    text = mlir.single_op(name, [operand.type for operand in operands], results, attributes)
    if regions:
        after_operands = text.index(")", text.index(f'"{name}"')) + 1
        text = f"{text[:after_operands]} ({', '.join(regions)}){text[after_operands:]}"
    return as_mhlo(text) if name.startswith("mhlo.") else text


def on_grid(functions: str, programs: Sequence[Sequence[str]], inputs: Sequence[Array], results: Sequence[str]) -> str:
    """Adds a `@main` that runs the named functions in parallel, with a row of them for each replica."""
    grid = mlir.bracketed(mlir.bracketed(f"@{name}" for name in row) for row in programs)
    types = [mlir.type_of(array) for array in inputs]
    return functions + "\n" + mlir.single_op("interpreter.run_parallel", types, results, {"programs": grid})


def _dense_list(array: re.Match[str]) -> str:
    items = array[2].split(",") if array[2] else []
    return f"dense<{f'[{array[2]}]' if items else ''}> : tensor<{len(items)}x{array[1]}>"


def as_mhlo(generic: str) -> str:
    """Text in generic form under MHLO's names, where lists of integers are dense tensors."""
    renamed = re.sub(r'(?<=[#!])stablehlo\b|(?<=")stablehlo(?=\.[\w-]+"\()', "mhlo", generic)
    renamed = re.sub(r"#mhlo<(rng_\w+) (\w+)>", r"#mhlo.\1<\2>", renamed)
    return re.sub(r"array<(i64|i1)(?:: ([^>]*))?>", _dense_list, renamed)
