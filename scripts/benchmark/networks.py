"""Builds TensorFlow's workloads. Weights are random, and scaled so that every layer's activations stay alive."""

import functools
import itertools
import json
import math
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from assay.importer import graph
from assay.ir.elements import Array
from benchmark.peer import ITERATIONS, normal, write_program

_IMAGE = (1, 224, 224, 3)
_TOKENS, _WIDTH, _HEADS, _LAYERS = 128, 256, 4, 4
_TO_STABLEHLO = (
    "tf-standard-pipeline,tf-shape-inference,xla-legalize-tf{device-type=XLA_CPU_JIT legalize-chlo=true},"
    "canonicalize,symbol-dce,hlo-legalize-to-stablehlo"
)


def _scalar_loop(count: Any) -> Any:
    return tf.while_loop(lambda i, _: i < count, lambda i, x: (i + 1, (x * 31 + i) % 1_000_003), (0, 1))[1]


def _dataset(count: Any) -> Any:
    batches = tf.data.Dataset.range(count).map(lambda x: x * x % 1009).filter(lambda x: x % 3 > 0).batch(128)
    return batches.reduce(np.int64(0), lambda state, batch: (state * 31 + tf.reduce_sum(batch)) % 1_000_000_007)


def _mobilenet() -> Callable[[Any], Any]:
    tf.keras.utils.set_random_seed(0)
    model = tf.keras.applications.MobileNetV2(weights=None, classifier_activation=None)
    for layer in model.layers:  # Each batch normalisation takes the statistics of one batch as its own.
        if isinstance(layer, tf.keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(normal(1, 4, *_IMAGE[1:]), training=True)
    return lambda image: model(image, training=False)


def _transformer(x: Any, *, approximate: bool) -> Any:
    """With `approximate`, its GELU is made of `tanh` and `Pow`."""
    seeds = itertools.count(1)

    def dense(x: Any, width: int) -> Any:
        weights = normal(next(seeds), x.shape[-1], width) / math.sqrt(x.shape[-1])
        return tf.nn.bias_add(x @ weights, normal(next(seeds), width) / 10)

    def normalised(x: Any) -> Any:
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        scale, offset = 1 + normal(next(seeds), _WIDTH) / 10, normal(next(seeds), _WIDTH) / 10
        return (x - mean) * tf.math.rsqrt(variance + 1e-6) * scale + offset

    def heads(x: Any) -> Any:
        return tf.transpose(tf.reshape(dense(x, _WIDTH), (1, _TOKENS, _HEADS, -1)), (0, 2, 1, 3))

    for _ in range(_LAYERS):
        scores = tf.matmul(heads(x), heads(x), transpose_b=True) / math.sqrt(_WIDTH / _HEADS)
        attended = tf.reshape(tf.transpose(tf.nn.softmax(scores) @ heads(x), (0, 2, 1, 3)), x.shape)
        x = normalised(x + dense(attended, _WIDTH))
        x = normalised(x + dense(tf.nn.gelu(dense(x, 4 * _WIDTH), approximate), _WIDTH))
    return x


def _traced(function: Callable[[Any], Any], x: Array) -> Any:
    def main(x: Any) -> Any:
        return function(x)

    return tf.function(main, autograph=False).get_concrete_function(tf.TensorSpec(x.shape, x.dtype))


def _live_elements(function: Any) -> int:
    """The most elements that depend on the input and are needed at once, when the ops run in order."""
    live = {function.inputs[0].ref(): len(function.inputs[0].consumers())}
    most = 0
    for op in function.graph.get_operations():
        if operands := [each.ref() for each in op.inputs if each.ref() in live]:
            live |= {each.ref(): len(each.consumers()) for each in op.outputs}
            most = max(most, sum(each.deref().shape.num_elements() for each, uses in live.items() if uses))
            for each in operands:
                live[each] -= 1
    return most


def _flatbuffer(function: Any, quantized: bool) -> bytes:
    def samples() -> Iterator[list[Array]]:
        return ([normal(seed, *_IMAGE)] for seed in range(3))

    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    if quantized:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = samples
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def _write_model(folder: Path, function: Any, x: Array, form: str) -> None:
    frozen = convert_variables_to_constants_v2(function)
    if form in ("tfl", "int8"):
        flatbuffer = _flatbuffer(frozen, form == "int8")
        (folder / "model.tflite").write_bytes(flatbuffer)
        text = subprocess.check_output([Path(__file__).parents[1] / "import", folder / "model.tflite"], text=True)
        if form == "int8":
            x = (x * 28).clip(-128, 127).astype(np.int8)
    else:
        data = frozen.graph.as_graph_def().SerializeToString()
        text = graph.frozen_to_text(data, None, [frozen.outputs[0].name])
        if form == "tf":
            (folder / "graph.pb").write_bytes(data)
        else:
            text = tf.mlir.experimental.run_pass_pipeline(text, _TO_STABLEHLO)
    write_program(folder, text, [x])
    (folder / "activations.json").write_text(json.dumps(_live_elements(frozen) * x.itemsize))


def write(folder: Path) -> None:
    """Writes the program and inputs of the workload that the folder is named after, and the file that its peer runs."""
    family, _, form = folder.name.partition("-")
    if family in ("while", "dataset"):
        count = np.array(ITERATIONS, np.int32 if family == "while" else np.int64)
        function = _traced(_scalar_loop if family == "while" else _dataset, count)
        (folder / "graph.pb").write_bytes(function.graph.as_graph_def().SerializeToString())
        text = tf.mlir.experimental.convert_function(function).replace(f"@{function.name.decode()}(", "@main(")
        write_program(folder, text, [count])
    else:
        x = normal(0, *(_IMAGE if family == "mobilenet" else (1, _TOKENS, _WIDTH)))
        model = _mobilenet() if family == "mobilenet" else functools.partial(_transformer, approximate=family == "tanh")
        _write_model(folder, _traced(model, x), x, form)
