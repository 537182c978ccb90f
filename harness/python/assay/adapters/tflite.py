"""Runs a program on one of TFLite's sets of kernels: `tfl` ops as they are, and `tf` ops through its converter."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from tensorflow.compiler.mlir.tensorflow.gen_mlir_passthrough_op import mlir_passthrough_op
from tensorflow.lite.python.convert_phase import ConverterError

from assay.adapters import flatbuffer, forked, generic, literals, scripts
from assay.adapters.protocol import Outcome, as_element
from assay.adapters.tf_evaluator import typed_inputs
from assay.adapters.tf_kernels import dtype_of
from assay.engines.tfl import converter, engine
from assay.errors import Refusal
from assay.ir.elements import Array, element_of
from assay.ir.mlir import Shape


def _boundary(text: str) -> tuple[list[Shape], list[Any]]:
    """The declared shapes of the arguments, and the dtypes of the results."""
    functions = generic.read_functions(text)
    if len(functions) > 1:
        raise Refusal("the converter takes the text of one function only")
    declared = [literals.split_type(each)[0] for each in functions["main"].arguments.values()]
    shapes: list[Shape] = [
        None if shape is None else [None if size < 0 else size for size in shape] for shape in declared
    ]
    return shapes, [dtype_of(literals.split_type(each)[1]) for each in functions["main"].ops[-1].operand_types]


@functools.lru_cache(maxsize=4)
def _converted(text: str, signature: tuple[tuple[tuple[int, ...], Any], ...]) -> bytes:
    """A model for inputs of these dtypes, with the shapes that the program declares."""
    inputs = [np.full(shape, b"" if dtype.kind == "O" else 0, dtype) for shape, dtype in signature]
    shapes, dtypes = _boundary(text)

    def function(*arguments: Any) -> Any:
        return mlir_passthrough_op(list(arguments), mlir_module=text, Toutputs=dtypes)

    try:
        return converter.in_order(converter.converted(function, inputs, shapes, None))
    except ConverterError as error:
        raise Refusal(f"the converter refuses it: {error}") from None


def _prepared(text: str, inputs: Sequence[Array]) -> tuple[bytes | None, list[Array]]:
    """The model, unless the program needs the converter, and the inputs under its types."""
    functions = generic.read_functions(text)
    main = functions["main"]
    dialects = {op.name.partition(".")[0] for body in functions.values() for top in body.ops for op in top.walk()}
    if "tfl" not in dialects and "tf" in dialects:
        return None, typed_inputs(main, inputs)
    model = flatbuffer.to_model(functions)
    elements = [element_of(flatbuffer.storage_of(each)) for each in main.arguments.values()]
    return model, list(map(as_element, inputs, elements))


def run(kernels: engine.Kernels, text: str, inputs: Sequence[Array]) -> Outcome:
    model, arrays = _prepared(text, inputs)
    whole = model or _converted(text, tuple((each.shape, each.dtype) for each in arrays))
    return forked.outcome(lambda: engine.outcome(whole, arrays, kernels))


def script(kernels: engine.Kernels, text: str, inputs: Sequence[Array]) -> str:
    model, arrays = _prepared(text, inputs)
    head = f"""inputs = [{", ".join(map(scripts.array, arrays))}]
kernels = tf.lite.experimental.OpResolverType.{engine.RESOLVERS[kernels]}
"""
    start = (
        "interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=kernels, num_threads=1)"
    )
    if model:
        body = f"""model = {scripts.data(model)}
{start}
for details, value in zip(interpreter.get_input_details(), inputs):
    interpreter.resize_tensor_input(details["index"], value.shape)
interpreter.allocate_tensors()
for details, value in zip(interpreter.get_input_details(), inputs):
    interpreter.set_tensor(details["index"], value)
interpreter.invoke()
results = [interpreter.get_tensor(details["index"]) for details in interpreter.get_output_details()]"""
        return scripts.script("import base64\nimport tensorflow as tf", head + body)
    shapes, dtypes = _boundary(text)
    body = f"""program = {scripts.text(text)}
specs = [tf.TensorSpec(shape, value.dtype, f"x{{i}}") for i, (shape, value) in enumerate(zip({shapes!r}, inputs))]
owner = tf.Module()
function = tf.function(lambda *given: mlir_passthrough_op(list(given), program, {dtypes!r}), autograph=False)
model = tf.lite.TFLiteConverter.from_concrete_functions([function.get_concrete_function(*specs)], owner).convert()
{start}
named = interpreter.get_signature_runner()(**{{spec.name: value for spec, value in zip(specs, inputs)}})
results = [named[f"output_{{i}}"] for i in range(len(named))]"""
    imports = "from tensorflow.compiler.mlir.tensorflow.gen_mlir_passthrough_op import mlir_passthrough_op"
    return scripts.script(f"import tensorflow as tf\n{imports}", head + body)
