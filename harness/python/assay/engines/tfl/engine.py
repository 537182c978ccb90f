"""Runs a flatbuffer on TFLite's own kernels."""

import warnings
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import tensorflow as tf

from assay.errors import Refusal
from assay.ir.elements import Array, as_array

Kernels: TypeAlias = Literal["reference", "optimized", "xnnpack"]

RESOLVERS: dict[Kernels, str] = {
    "reference": "BUILTIN_REF",
    "optimized": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
    "xnnpack": "BUILTIN",
}

warnings.filterwarnings("ignore", module=r"tensorflow\.lite")


def version(kernels: Kernels) -> str:
    return f"tflite {tf.__version__} {RESOLVERS[kernels]}"


def outcome(model: bytes, inputs: Sequence[Array], kernels: Kernels) -> list[Array] | Exception:
    """The outputs, or the error that a kernel raised. What TFLite refuses before it runs is ill-formed instead."""
    resolver = getattr(tf.lite.experimental.OpResolverType, RESOLVERS[kernels])
    try:
        interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=resolver, num_threads=1)
        indices = [each["index"] for each in interpreter.get_input_details()]
        for index, array in zip(indices, inputs, strict=True):
            interpreter.resize_tensor_input(index, array.shape)
        interpreter.allocate_tensors()
    except (RuntimeError, ValueError) as error:
        raise Refusal(f"TFLite cannot run this: {error}") from error
    for index, array in zip(indices, inputs, strict=True):
        if array.size:
            interpreter.set_tensor(index, array)
    try:
        interpreter.invoke()
    except RuntimeError as error:
        return Exception(str(error))
    if any(size < 0 for each in interpreter.get_output_details() for size in each["shape"]):
        raise Refusal("TFLite gives a result with a negative extent")
    return [
        as_array(
            np.empty(each["shape"], each["dtype"]) if 0 in each["shape"] else interpreter.get_tensor(each["index"])
        )
        for each in interpreter.get_output_details()
    ]
