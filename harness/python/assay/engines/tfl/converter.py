"""Turns a Python function into a flatbuffer with TFLite's converter."""

import contextlib
import io
import logging
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils

from assay.engines.tf import engine as tensorflow
from assay.engines.tf.state import restart
from assay.ir.elements import Array, element_of
from assay.ir.mlir import Shape

Quantization: TypeAlias = Literal["int8", "int16", "dynamic", "fp16"]

logging.getLogger("absl").setLevel(logging.ERROR)


def converted(
    function: Callable[..., Any], arrays: Sequence[Array], shapes: Sequence[Shape] | None, quantize: Quantization | None
) -> bytes:
    restart()
    owner = tf.Module()
    owner.function = function() if isinstance(function, type) else function
    declared = [array.shape for array in arrays] if shapes is None else shapes
    specs = [
        tf.TensorSpec(shape, tensorflow.dtype(element_of(array.dtype)), f"x{index}")
        for index, (array, shape) in enumerate(zip(arrays, declared, strict=True))
    ]
    traced = tf.function(lambda *arguments: tf.nest.flatten(owner.function(*arguments)), autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced.get_concrete_function(*specs)], owner)
    if quantize:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if quantize in ("int8", "int16"):
        converter.representative_dataset = lambda: [{spec.name: a for spec, a in zip(specs, arrays, strict=True)}]
    if quantize == "int16":
        sets = tf.lite.OpsSet
        converter.target_spec.supported_ops = [
            sets.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
            sets.TFLITE_BUILTINS,
        ]
    if quantize == "fp16":
        converter.target_spec.supported_types = [tf.float16]
    with contextlib.redirect_stdout(io.StringIO()):
        return bytes(converter.convert())


def in_order(flatbuffer: bytes) -> bytes:
    """The converter shuffles inputs and outputs, differently at each run. The names in its signature keep the order."""
    model = flatbuffer_utils.read_model_from_bytearray(flatbuffer)

    def ordered(entries: Sequence[Any]) -> list[int]:
        return [each.tensorIndex for each in sorted(entries, key=lambda each: int(re.sub(rb"\D", b"", each.name)))]

    (signature,) = model.signatureDefs
    graph = model.subgraphs[signature.subgraphIndex]
    graph.inputs, graph.outputs = ordered(signature.inputs), ordered(signature.outputs)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
