"""Plants one fault in a TFLite model by editing its flatbuffer. TFLite itself tells how far that moves the layer."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from conversions import HOSTS

_OPS, _TYPES = schema.BuiltinOperator, schema.TensorType
_WEIGHTED = (_OPS.CONV_2D, _OPS.DEPTHWISE_CONV_2D, _OPS.FULLY_CONNECTED, _OPS.TRANSPOSE_CONV)
_NUMPY = {
    _TYPES.FLOAT32: np.float32,
    _TYPES.FLOAT16: np.float16,
    _TYPES.INT8: np.int8,
    _TYPES.INT32: np.int32,
    _TYPES.INT64: np.int64,
}
_FORMS = ("int8",) * 6 + ("16x8", "16x8", "dynamic", "float16")
_DEPTHS = ("early", "middle", "late")
# Less than this is what two right kernels may differ by.
_LEAST_STEPS = 2


class NotHereError(Exception):
    """The op has no place for this fault."""


def _need(condition: object) -> None:
    if not condition:
        raise NotHereError


class Site:
    """One op of a model, which is there to be changed."""

    def __init__(self, model: Any, position: int, chance: random.Random) -> None:
        self.model, self.chance = model, chance
        self.graph = model.subgraphs[0]
        self.op = self.graph.operators[position]
        self.result = self.graph.tensors[self.op.outputs[0]]
        self.layers = [self.op]  # at which the fault may rightly be found
        self.sharers: list[Any] = []  # further ones, which use a constant that was changed

    def code(self, op: Any) -> int:
        return int(self.model.operatorCodes[op.opcodeIndex].builtinCode)

    def constant(self, operand: int) -> Any:
        _need(self.code(self.op) in _WEIGHTED and operand < len(self.op.inputs) and self.op.inputs[operand] >= 0)
        index = self.op.inputs[operand]
        _need(sum(index in op.inputs for op in self.graph.operators) == 1)
        for op in self.graph.operators:
            if op.outputs[0] == index and self.code(op) == _OPS.DEQUANTIZE:
                index = op.inputs[0]
        tensor = self.graph.tensors[index]
        _need(self.model.buffers[tensor.buffer].data is not None)
        return tensor

    def weights(self) -> Any:
        return self.constant(1)

    def bias(self) -> Any:
        return self.constant(3 if self.code(self.op) == _OPS.TRANSPOSE_CONV else 2)

    def values(self, tensor: Any) -> Any:
        return np.frombuffer(bytes(self.model.buffers[tensor.buffer].data), _NUMPY[tensor.type]).reshape(tensor.shape)

    def store(self, tensor: Any, values: Any) -> None:
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(np.asarray(values).astype(_NUMPY[tensor.type]).tobytes(), np.uint8)
        tensor.buffer = len(self.model.buffers)
        self.model.buffers.append(buffer)

    def levels(self, tensor: Any) -> Any:
        levels = tensor.quantization
        _need(levels is not None and levels.scale is not None)
        levels.scale, levels.zeroPoint = levels.scale.copy(), levels.zeroPoint.copy()
        return levels

    def result_levels(self) -> Any:
        """A tensor's parameters belong to the op that writes it and to those that read it."""
        self.layers += [op for op in self.graph.operators if self.op.outputs[0] in op.inputs]
        return self.levels(self.result)

    def factor(self) -> float:
        return self.chance.choice((0.25, 0.5, 0.8, 1.25, 2, 4))


def _weight_scales(site: Site) -> None:
    site.levels(site.weights()).scale *= site.factor()


def _channel_scale(site: Site) -> None:
    scales = site.levels(site.weights()).scale
    scales[site.chance.randrange(len(scales))] *= site.factor()


def _channel_axis(site: Site) -> None:
    """The weights are quantized along another axis, and the kernel applies those scales to the output channels."""
    weights = site.weights()
    levels = site.levels(weights)
    own, shape = levels.quantizedDimension, list(weights.shape)
    others = [axis for axis, extent in enumerate(shape) if axis != own and extent == len(levels.scale) > 1]
    _need(others)
    real = np.moveaxis(np.moveaxis(site.values(weights), own, -1) * levels.scale, -1, own)
    moved = np.moveaxis(real, others[0], -1)
    levels.scale = (np.abs(moved).reshape(-1, shape[own]).max(0) / 127 + 1e-12).astype(np.float32)
    site.store(weights, np.moveaxis(np.round(moved / levels.scale), -1, others[0]))
    levels.quantizedDimension = site.chance.choice((own, others[0]))


def _constant_zero_point(site: Site) -> None:
    tensors = [site.graph.tensors[index] for index in site.op.inputs if index >= 0]
    constants = [
        each for each in tensors if each.type == _TYPES.INT8 and site.model.buffers[each.buffer].data is not None
    ]
    _need(constants)
    site.sharers = [op for op in site.graph.operators if site.graph.tensors.index(constants[0]) in op.inputs]
    levels = site.levels(constants[0])
    levels.zeroPoint = np.clip(levels.zeroPoint + site.chance.choice((-20, -5, 5, 20)), -128, 127)


def _bias_scale(site: Site) -> None:
    bias, factor = site.bias(), site.factor()
    site.levels(bias).scale *= factor
    site.store(bias, np.round(site.values(bias) / factor))


def _bias(site: Site) -> None:
    bias = site.bias()
    values = site.values(bias).copy()
    values[site.chance.choice((slice(None), site.chance.randrange(len(values))))] *= site.chance.choice((0, -1))
    site.store(bias, values)


def _weights(site: Site) -> None:
    weights = site.weights()
    values = site.values(weights).copy()
    how = site.chance.randrange(3)
    if how == 0:
        values = np.flip(values, 1)
    elif how == 1:
        values[[0, -1]] = values[[-1, 0]]
    else:
        values.flat[np.argmax(np.abs(values))] *= -1
    site.store(weights, values)


def _dropped_activation(site: Site) -> None:
    _need(getattr(site.op.builtinOptions, "fusedActivationFunction", 0))
    site.op.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.NONE


def _added_activation(site: Site) -> None:
    _need(getattr(site.op.builtinOptions, "fusedActivationFunction", None) == schema.ActivationFunctionType.NONE)
    site.op.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU


def _result_scale(site: Site) -> None:
    site.result_levels().scale *= site.factor()


def _result_zero_point(site: Site) -> None:
    _need(site.result.type == _TYPES.INT8)
    levels = site.result_levels()
    levels.zeroPoint = np.clip(levels.zeroPoint + site.chance.choice((-64, -32, 32, 64)), -128, 127)


KINDS: dict[str, Callable[[Site], None]] = {
    "scales of the weights": _weight_scales,
    "scale of one channel": _channel_scale,
    "per-channel axis": _channel_axis,
    "zero point of a constant": _constant_zero_point,
    "bias scale": _bias_scale,
    "bias": _bias,
    "weights": _weights,
    "dropped activation": _dropped_activation,
    "added activation": _added_activation,
    "scale of a result": _result_scale,
    "zero point of a result": _result_zero_point,
}


def _real(detail: Any, stored: Any) -> Any:
    scale, zero = detail["quantization"]
    return (stored.astype(np.float64) - zero) * scale if scale else stored.astype(np.float64)


def _run(model: bytes, samples: Any, tensors: list[int]) -> Iterator[tuple[Any, float]]:
    """Each tensor's real values on all samples, and its step."""
    reference = tf.lite.experimental.OpResolverType.BUILTIN_REF
    lite = tf.lite.Interpreter(
        model_content=model, experimental_op_resolver_type=reference, experimental_preserve_all_tensors=True
    )
    lite.allocate_tensors()
    (entry,) = lite.get_input_details()
    scale, zero = entry["quantization"]
    seen = []
    for sample in samples:
        given = np.clip(np.round(sample / scale) + zero, -128, 127) if scale else sample
        lite.set_tensor(entry["index"], given[None].astype(entry["dtype"]))
        lite.invoke()
        seen.append([lite.get_tensor(index) for index in tensors])
    details = {detail["index"]: detail for detail in lite.get_tensor_details()}
    for index, stored in zip(tensors, zip(*seen, strict=True), strict=True):
        values = _real(details[index], np.stack(stored))
        # Steps are those of 8 bits throughout: a 255th of the range, or of the values of a float.
        step = details[index]["quantization"][0] * (257 if stored[0].dtype == np.int16 else 1)
        yield values, step or float(np.ptp(values)) / 255


def _planted(folder: Path, form: str, kind: str, depth: int, chance: random.Random) -> tuple[bytes, dict[str, Any]]:
    right = (folder / f"{form}.tflite").read_bytes()
    model = flatbuffer_utils.convert_bytearray_to_object(bytearray(right))
    graph = model.subgraphs[0]
    codes = [model.operatorCodes[op.opcodeIndex].builtinCode for op in graph.operators]
    positions = [position for position, code in enumerate(codes) if code != _OPS.DEQUANTIZE]
    third = positions[len(positions) * depth // 3 : len(positions) * (depth + 1) // 3]
    for position in chance.sample(third, len(third)):
        site = Site(model, position, chance)
        try:
            KINDS[kind](site)
        except NotHereError:
            continue
        wrong = bytes(flatbuffer_utils.convert_object_to_bytearray(model))
        tensors, samples = [int(op.outputs[0]) for op in site.layers], np.load(folder / "calibration.npy")
        try:
            runs = zip(_run(right, samples, tensors), _run(wrong, samples, tensors), strict=True)
            steps = max(float(np.abs(now - was).max()) / (step or 1) for (was, step), (now, _) in runs)
        except (RuntimeError, ValueError) as refusal:
            raise NotHereError from refusal
        _need(steps > _LEAST_STEPS)
        if KINDS[kind] is _added_activation:
            # Ahead of the model's own ReLU it is the fusion that the converter makes itself, and no fault.
            ends = [int(index) for index in graph.outputs]
            results = zip(_run(right, samples, ends), _run(wrong, samples, ends), strict=True)
            _need(any((was != now).any() for (was, _), (now, _) in results))
        names = {graph.tensors[op.outputs[0]].name.decode() for op in site.layers + site.sharers}
        return wrong, {"layers": sorted(names), "steps": steps}
    raise NotHereError


def write(models: Path, folder: Path, count: int, seed: int) -> None:
    """Writes N.tflite for each fault, and faults.json. The kinds and the depths take turns."""
    chance = random.Random(seed)
    folder.mkdir(parents=True, exist_ok=True)
    faults: list[dict[str, Any]] = []
    while (number := len(faults)) < count:
        kind, depth = list(KINDS)[number % len(KINDS)], number % len(_DEPTHS)
        network, form = chance.choice(HOSTS), chance.choice(_FORMS)
        try:
            wrong, facts = _planted(models / network, form, kind, depth, chance)
        except NotHereError:
            continue
        (folder / f"{number}.tflite").write_bytes(wrong)
        before = chance.choice(("saved_model.mlir", "float.tflite"))
        faults.append(
            {"network": network, "form": form, "before": before, "kind": kind, "depth": _DEPTHS[depth], **facts}
        )
    (folder / "faults.json").write_text(json.dumps(faults, indent=1))
