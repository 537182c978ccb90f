"""Cases for MLIR's own dialects. Their values are worked out from the ops' definitions, where compiled.py has none."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from assay.ir import mlir
from assay.ir.elements import Array, Element, as_array, i1
from recorder.case import Checks, derived

_HOW = "the op's definition"


def word(element: Element, values: Sequence[int]) -> Array:
    """Integers wrapped to a signless type."""
    if element == i1:
        return i1([value & 1 for value in values])
    half = 1 << element.limits.bits - 1
    return element([(value + half) % (2 * half) - half for value in values])


def op(
    op_name: str,
    name: str,
    operands: Sequence[Any],
    results: Sequence[Any],
    attributes: Mapping[str, str | None] | None = None,
    **checks: Unpack[Checks],
) -> None:
    """Defines a case of one op on tensors. Where an error is expected, `results` gives only the types."""
    operand_types, result_types = ([mlir.type_of(as_array(x)) for x in group] for group in (operands, results))
    text = mlir.single_op(op_name, operand_types, result_types, attributes or {})
    derived(op_name.partition(".")[2], name, text, *operands, how=_HOW, expect=results, **checks)


class Program:
    """A function, from its signature and its body, that has a case for each call."""

    def __init__(self, op_name: str, signature: str, body: str) -> None:
        self.op_name = op_name
        self.text = f"func.func @main{signature} {{\n{textwrap.indent(textwrap.dedent(body).strip(), '  ')}\n}}"

    def __call__(
        self, name: str, operands: Sequence[Any], results: Sequence[Any] = (), **checks: Unpack[Checks]
    ) -> None:
        derived(self.op_name, name, self.text, *operands, how=_HOW, expect=results, **checks)
