"""Operands whose sums are exact, and cases of forms that TensorFlow has no kernel for."""

from collections.abc import Callable, Sequence
from typing import Any

from assay.engines.tf import engine
from assay.ir import mlir
from assay.ir.elements import Array, Element, as_array, i32
from recorder.case import Case, define
from recorder.values import uniform


def whole(element: Element, *shape: int) -> Array:
    """Small whole numbers, whose sums of products are exact in any order."""
    real, imaginary = uniform(i32, 2, *shape, low=0 if element.kind == "unsigned" else -3, high=3)
    return element(real + 1j * imaginary if element.kind == "complex" else real)


def equivalent(
    op: str, name: str, operands: Sequence[Any], attributes: dict[str, Any], function: Callable[..., Any], **checks: Any
) -> None:
    """A case of one op in a form that has no kernel on CPUs. `function` computes the same with ops that have one."""

    def spelled(value: Any) -> str:
        if isinstance(value, list):
            return mlir.bracketed(map(spelled, value))
        return mlir.quoted(value) if isinstance(value, str) else str(value).lower()

    def record() -> Case:
        arrays = [as_array(value) for value in operands]
        results = engine.outcome(lambda: function(*map(engine.to_tensor, arrays)))
        if isinstance(results, Exception):
            raise results
        printed = {key: spelled(value) for key, value in attributes.items()}
        text = mlir.single_op(f"tf.{op}", [*map(mlir.type_of, arrays)], [*map(mlir.type_of, results)], printed)
        return Case(text, arrays, results, engine.VERSION)

    define(op, name, record, checks)  # type: ignore[arg-type]
