"""Cases for MLIR's own dialects: recorded on its compiled code, or derived where that gives no answer.

All the programs of one op are compiled together.
"""

import functools
import re
import string
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from assay.engines.mlir import engine, tools
from assay.ir import mlir
from assay.ir.elements import Array, Element, as_array, element_of, i1, i64
from recorder.case import Case, Checks, RecordingError, define, derived

_HOW = "the op's definition"
_SECONDS = 5

_texts: dict[tuple[str, str], list[str]] = defaultdict(list)


def word(element: Element, values: Sequence[int]) -> Array:
    """Integers wrapped to a signless type."""
    if element == i1:
        return i1([value & 1 for value in values])
    half = 1 << element.limits.bits - 1
    return element([(value + half) % (2 * half) - half for value in values])


@dataclass(frozen=True)
class Typed:
    """An operand, with the type that the program declares for it."""

    array: Array
    type: str


def typed(value: Any, type_: str) -> Typed:
    return Typed(as_array(value), type_)


def _shaped(kind: str, value: Any, sizes: str | None, element: str | None, suffix: str = "") -> Typed:
    array = as_array(value)
    parts = [sizes] if sizes else mlir.sizes(array.shape)
    return Typed(array, f"{kind}<{'x'.join([*parts, element or element_of(array.dtype).mlir])}{suffix}>")


def tensor(value: Any, sizes: str | None = None, element: str | None = None) -> Typed:
    """`sizes` is such as `?x3` or `*`, and `element` such as `index`. Both default to the array's."""
    return _shaped("tensor", value, sizes, element)


def buffer(value: Any, sizes: str | None = None, element: str | None = None, layout: str | None = None) -> Typed:
    return _shaped("memref", value, sizes, element, f", {layout}" if layout else "")


def vector(value: Any, sizes: str | None = None, element: str | None = None) -> Typed:
    return _shaped("vector", value, sizes, element)


def scalar(value: Any) -> Typed:
    array = as_array(value)
    return Typed(array, element_of(array.dtype).mlir)


def index(value: int) -> Typed:
    return Typed(i64(value), "index")


def _operand(value: Any) -> Typed:
    return value if isinstance(value, Typed) else tensor(value)


@functools.cache
def _compiled(op_name: str, first: str) -> dict[str, engine.Compiled]:
    return engine.compile_all(_texts[op_name, first], first)


def case(
    op_name: str,
    name: str,
    text: str,
    operands: Sequence[Any],
    *,
    expect: Sequence[Any] | None = None,
    how: str = _HOW,
    first: str = "",
    compiled_as: str | None = None,
    **checks: Unpack[Checks],
) -> None:
    """Defines a case of a module whose entry is `@main`. With `expect` it is derived, and not recorded.

    `first` is passes to run before the usual ones. `compiled_as` is another spelling of the program, for the engine.
    """
    op_name = op_name.rpartition(".")[2]
    inputs = [_operand(operand).array for operand in operands]
    # Compiled code checks nothing but assertions.
    if expect is not None or checks.get("undefined") or (checks.get("error") and "cf.assert" not in text):
        derived(op_name, name, text, *inputs, how=how, expect=expect or (), **checks)
        return
    source = compiled_as or text
    _texts[op_name, first].append(source)

    def record() -> Case:
        if source not in _compiled(op_name, first):  # Another family has an op of this name.
            _compiled.cache_clear()
        try:
            return Case(
                text, inputs, engine.run(_compiled(op_name, first)[source], inputs, _SECONDS).outcome, tools.version()
            )
        except tools.Crash as crash:
            raise RecordingError(str(crash)) from None

    define(op_name, name, record, checks)


def _function(signature: str, body: str) -> str:
    return f"func.func @main{signature} {{\n{textwrap.indent(textwrap.dedent(body).strip(), '  ')}\n}}"


def spelled(body: str, operands: Sequence[Any], result: str | Sequence[str], before: str = "") -> str:
    """A function whose arguments are `%a`, `%b` and so on. `$a` stands for the type of `%a`, and `$r` for the results'.

    A result such as `%b` returns that argument. The others are those of `%r`, or else of the body as one op.
    """
    types = {letter: _operand(operand).type for letter, operand in zip("abcdefghijklmnopq", operands, strict=False)}
    arguments = ", ".join(f"%{letter}: {type_}" for letter, type_ in types.items())
    results = [result] if isinstance(result, str) else result
    declared = [string.Template(each.replace("%", "$")).substitute(types) for each in results]
    made = [type_ for each, type_ in zip(results, declared, strict=True) if each[0] != "%"]
    body = string.Template(textwrap.dedent(body).strip()).safe_substitute(types, r=", ".join(made))
    if not re.search(r"(?m)^\s*(func\.)?return\b", body):
        if made and not re.search(r"%r(:\d+)? =", body):
            body = f"%r{f':{len(made)}' if len(made) > 1 else ''} = {body}"
        names = iter(["%r"] if len(made) == 1 else [f"%r#{at}" for at in range(len(made))])
        returned = ", ".join(each if each[0] == "%" else next(names) for each in results)
        body += f"\nreturn {returned} : {', '.join(declared)}"
    function = _function(f"({arguments}) -> ({', '.join(declared)})", body)
    return f"{textwrap.dedent(before).strip()}\n{function}".lstrip()


def written(
    op_name: str, name: str, body: str, *operands: Any, result: str | Sequence[str], before: str = "", **options: Any
) -> None:
    """Defines a case of the function that `spelled` makes. `before` is globals and other functions."""
    case(op_name, name, spelled(body, operands, result, before), operands, **options)


def op(
    op_name: str,
    name: str,
    operands: Sequence[Any],
    results: Sequence[Any],
    attributes: Mapping[str, str | None] | None = None,
    **options: Any,
) -> None:
    """Defines a case of one op in generic form. `results` are types, to record them, or else the derived values."""
    are_types = all(isinstance(result, str) for result in results)
    types = [result if isinstance(result, str) else _operand(result).type for result in results]
    text = mlir.single_op(op_name, [_operand(operand).type for operand in operands], types, attributes or {})
    expect = None if are_types else [_operand(result).array for result in results]
    case(op_name, name, text, operands, expect=expect, **options)


class Program:
    """A function, from its signature and its body, that has a case for each call. A call with results is derived."""

    def __init__(self, op_name: str, signature: str, body: str) -> None:
        self.op_name = op_name
        self.text = _function(signature, body)

    def __call__(
        self, name: str, operands: Sequence[Any], results: Sequence[Any] | None = None, **options: Any
    ) -> None:
        case(self.op_name, name, self.text, operands, expect=results, **options)
