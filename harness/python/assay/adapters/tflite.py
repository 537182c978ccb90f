"""Runs a program on one of TFLite's sets of kernels: `tfl` ops as they are, and `tf` ops through its converter."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from tensorflow.compiler.mlir.tensorflow.gen_mlir_passthrough_op import mlir_passthrough_op
from tensorflow.lite.python.convert_phase import ConverterError

from assay.adapters import flatbuffer, generic, literals
from assay.adapters.protocol import Outcome, as_element
from assay.adapters.tf_evaluator import typed_inputs
from assay.adapters.tf_kernels import dtype_of
from assay.engines.tfl import converter, engine
from assay.errors import Refusal
from assay.ir.elements import Array, element_of


@functools.lru_cache(maxsize=4)
def _converted(text: str, signature: tuple[tuple[tuple[int, ...], Any], ...]) -> bytes:
    """A model for inputs of these dtypes, with the shapes that the program declares."""
    functions = generic.read_functions(text)
    inputs = [np.full(shape, b"" if dtype.kind == "O" else 0, dtype) for shape, dtype in signature]
    if len(functions) > 1:
        raise Refusal("the converter takes the text of one function only")
    declared = [literals.split_type(each)[0] for each in functions["main"].arguments.values()]
    shapes = [None if shape is None else [None if size < 0 else size for size in shape] for shape in declared]
    dtypes = [dtype_of(literals.split_type(each)[1]) for each in functions["main"].ops[-1].operand_types]

    def function(*arguments: Any) -> Any:
        return mlir_passthrough_op(list(arguments), mlir_module=text, Toutputs=dtypes)

    try:
        return converter.in_order(converter.converted(function, inputs, shapes, None))
    except ConverterError as error:
        raise Refusal(f"the converter refuses it: {error}") from None


def run(kernels: engine.Kernels, text: str, inputs: Sequence[Array]) -> Outcome:
    functions = generic.read_functions(text)
    main = functions["main"]
    dialects = {op.name.partition(".")[0] for body in functions.values() for top in body.ops for op in top.walk()}
    if "tfl" in dialects or "tf" not in dialects:
        model = flatbuffer.to_model(functions)
        elements = [element_of(flatbuffer.storage_of(each)) for each in main.arguments.values()]
        arrays = list(map(as_element, inputs, elements))
    else:
        arrays = typed_inputs(main, inputs)
        model = _converted(text, tuple((array.shape, array.dtype) for array in arrays))
    return engine.outcome(model, arrays, kernels)
