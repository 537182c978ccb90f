"""The text of a TFLite flatbuffer from TensorFlow's importer, so that no case's program comes from assay's reader.

TensorFlow's importer leaves a gap for each constant of more than 16 elements, unless they are all equal. To learn which
buffer a gap stands for, the buffers are numbered and the model is imported again for each bit of those numbers, with
every buffer all zero or all nonzero as its bit says. The gap's line then shows that bit.
"""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tensorflow.compiler.mlir.lite.python import wrap_converter
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from assay.engines.tfl.tensors import string_buffer
from assay.errors import Refusal
from assay.ir.mlir import module_body, quoted
from recorder.tfl import disguises

_LONGEST_PRINTED = 16
_ELIDED = "dense_resource<__elided__>"
_GAP = re.compile(
    rf"\b(?P<attribute>value|compressed_data) = {_ELIDED} : tensor<(?P<shape>(?:\d+x)*)(?P<element>[^>]+)>"
)
_ZERO = r'dense<(?:0|0\.0+e\+00|false|"")>'
_NOISE = (
    r" \{tf_saved_model\.index_path = \[[^\]]*\]\}",
    r" attributes \{tf\.entry_function = \{[^}]*\}(?:, tf_saved_model\.exported_names = \[[^\]]*\])?\}",
)


def text_of(flatbuffer: bytes) -> str:
    """The model's functions, without the names that only describe where it came from."""
    model = flatbuffer_utils.read_model_from_bytearray(flatbuffer)
    tensors = [tensor for graph in model.subgraphs for tensor in graph.tensors or []]
    large = [t for t in tensors if model.buffers[t.buffer].data is not None and _size(t) > _LONGEST_PRINTED]
    lstms = disguises.hide_bidirectional_lstms(model)
    for tensor in tensors:  # Ranges for each channel would leave gaps too. They only record calibration.
        if tensor.quantization and tensor.quantization.min is not None and len(tensor.quantization.min) > 1:
            tensor.quantization.min = tensor.quantization.max = None

    lines = [disguises.reveal_bidirectional_lstm(line, lstms) for line in _imported(model)]
    gaps = {at: _gap(line) for at, line in enumerate(lines) if _ELIDED in line}
    contents = [bytes(model.buffers[tensor.buffer].data) for tensor in large]
    for (at, gap), number in zip(gaps.items(), _numbers(model, large, gaps), strict=True):
        shape = [int(size) for size in gap["shape"].split("x")[:-1]]
        content = _content(large[number].type, contents[number], shape, gap["element"])
        lines[at] = lines[at].replace(_ELIDED, f"dense<{content}>")
    return re.sub("|".join(_NOISE), "", module_body("\n".join(lines) + "\n"))


def _gap(line: str) -> re.Match[str]:
    if gap := _GAP.search(line):
        return gap
    raise Refusal(f"TensorFlow's importer leaves out an attribute of {line.strip()[:200]}")


def _size(tensor: Any) -> int:
    return 1 if tensor.shape is None else math.prod(map(int, tensor.shape))


def _imported(model: Any) -> list[str]:
    text = wrap_converter.wrapped_flat_buffer_file_to_mlir(flatbuffer_utils.convert_object_to_bytearray(model), False)
    if not text:
        raise Refusal("TensorFlow's importer refuses this model")
    return list(text.splitlines())


def _numbers(model: Any, tensors: Sequence[Any], gaps: Mapping[int, re.Match[str]]) -> list[int]:
    """For each of these lines, the place in `tensors` of its constant. Ruins the model."""
    disguises.hide_splits(model)
    sizes = [len(model.buffers[tensor.buffer].data) for tensor in tensors]
    for tensor in tensors:  # Tensors may share a buffer.
        tensor.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())

    numbers = [0] * len(gaps)
    for place in range((len(tensors) - 1).bit_length() if gaps else 0):
        for number, (tensor, size) in enumerate(zip(tensors, sizes, strict=True)):
            bit = number >> place & 1
            uniform = string_buffer([b"1" * bit] * _size(tensor)) if _is_string(tensor) else bytes([0x11 * bit]) * size
            model.buffers[tensor.buffer].data = np.frombuffer(uniform, np.uint8)
        lines = _imported(model)
        for index, (at, gap) in enumerate(gaps.items()):  # A sparse constant's `value` is always zero.
            if not re.search(rf"\b{gap['attribute']} = {_ZERO}", lines[at]):
                numbers[index] |= 1 << place
    return numbers


def _is_string(tensor: Any) -> bool:
    return bool(tensor.type == schema.TensorType.STRING)


def _content(tensor_type: int, data: bytes, shape: list[int], element: str) -> str:
    """What stands between the brackets of `dense<>`."""
    match tensor_type:
        case schema.TensorType.STRING:
            offsets = np.frombuffer(data, "<i4", math.prod(shape) + 1, offset=4)
            strings = [quoted(data[begin:end]) for begin, end in itertools.pairwise(offsets)]
            return _nested(np.array(strings, dtype=object).reshape(shape))
        case schema.TensorType.BOOL:  # Releases of MLIR disagree on the hexadecimal form of i1.
            return _nested(np.where(np.frombuffer(data, np.uint8), "true", "false").reshape(shape))
        case schema.TensorType.INT4:  # Two to a byte, the low half first.
            packed = np.frombuffer(data, np.uint8)
            data = np.stack([packed & 15, packed >> 4], axis=1).tobytes()[: math.prod(shape)]
        case schema.TensorType.INT64:  # The importer narrows a quantized bias to a width that holds its values.
            data = np.frombuffer(data, "<i8").astype(f"<i{int(element.lstrip('usi')) // 8}").tobytes()
    return f'"0x{data.hex().upper()}"'


def _nested(items: Any) -> str:
    return "[" + ", ".join(items if items.ndim == 1 else map(_nested, items)) + "]"
