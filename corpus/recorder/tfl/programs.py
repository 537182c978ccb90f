"""Cases of many ops, from a Python function that goes through TFLite's converter."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

from assay.engines.tfl import engine
from assay.engines.tfl.converter import Quantization, converted, in_order
from assay.ir.elements import as_array
from assay.ir.mlir import Shape
from recorder.case import Case, Checks, define
from recorder.tfl.text import text_of


def program(
    op: str,
    name: str,
    function: Callable[..., Any],
    *inputs: Any,
    quantize: Quantization | None = None,
    shapes: Sequence[Shape] | None = None,
    on: engine.Kernels = "reference",
    text: str | None = None,
    **checks: Unpack[Checks],
) -> None:
    """Defines a case from a function, or from a subclass of `tf.Module` if it needs variables or tables.

    Quantization is calibrated on the inputs, and leaves the arguments and results as floats.
    """

    def record() -> Case:
        arrays = [as_array(value) for value in inputs]
        model = in_order(converted(function, arrays, shapes, quantize))
        return Case(text or text_of(model), arrays, engine.outcome(model, arrays, on), engine.version(on))

    define(op, name, record, checks)
