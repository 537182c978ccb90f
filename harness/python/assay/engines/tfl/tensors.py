"""The operands and results of a TFLite op, and their form in a flatbuffer."""

import itertools
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from tensorflow.lite.python import schema_py_generated as schema

from assay.ir.elements import Array, Element, as_array, element_of, i4, string

_TYPE_NAMES = {"i1": "BOOL", "string": "STRING", "c64": "COMPLEX64", "c128": "COMPLEX128"}
_TYPE_PREFIXES = {"f": "FLOAT", "bf": "BFLOAT", "i": "INT", "ui": "UINT"}


@dataclass(frozen=True)
class Operand:
    """An array and how the model holds it. Of a result, only the element type and the quantization count."""

    array: Array
    role: Literal["input", "const", "state"] = "input"
    scale: float | Sequence[float] | Array | None = None
    zero_point: int | Sequence[int] | Array = 0
    axis: int = 0
    sparsity: Any = None
    stored: Array | None = None
    """The elements that a sparse constant keeps."""


def as_operand(value: Any) -> Operand:
    if isinstance(value, Operand):
        return value
    return Operand(value([]) if isinstance(value, Element) else as_array(value))


def quantized(value: Any, scale: Any, zero_point: Any = 0, *, axis: int = 0) -> Operand:
    """Storage integers, or for a result their element type, with one scale or one for each index along `axis`."""
    return replace(as_operand(value), scale=scale, zero_point=zero_point, axis=axis)


def const(value: Any) -> Operand:
    """An operand that is part of the model, and so of the text, instead of an argument."""
    return replace(as_operand(value), role="const")


def state(value: Any) -> Operand:
    """The state of a recurrent op. It starts from zero, so only the type and shape of `value` count."""
    return replace(as_operand(value), role="state")


def sparse(value: Any, block: Sequence[int] = ()) -> Operand:
    """A constant whose last axis is compressed. With `block`, a size for each axis, it keeps whole blocks."""
    operand = const(value)
    rank = operand.array.ndim
    sizes = list(block) or [1] * rank
    counts = [whole // size for whole, size in zip(operand.array.shape, sizes, strict=True)]
    split = operand.array.reshape([size for pair in zip(counts, sizes, strict=True) for size in pair])
    blocks = split.transpose(*range(0, 2 * rank, 2), *range(1, 2 * rank, 2)).reshape(-1, counts[-1], np.prod(sizes))
    kept = (blocks != 0).any(axis=2)

    sparsity = schema.SparsityParametersT()
    sparsity.blockMap = [axis for axis, size in enumerate(sizes) if size > 1]
    sparsity.traversalOrder = list(range(rank + len(sparsity.blockMap)))
    sparsity.dimMetadata = [schema.DimensionMetadataT() for _ in sparsity.traversalOrder]
    for level, size in zip(sparsity.dimMetadata, [*counts, *(sizes[axis] for axis in sparsity.blockMap)], strict=True):
        level.denseSize = size
    last = sparsity.dimMetadata[rank - 1]
    last.format = schema.DimensionType.SPARSE_CSR
    last.arraySegmentsType = last.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    last.arraySegments, last.arrayIndices = schema.Int32VectorT(), schema.Int32VectorT()
    last.arraySegments.values = [0, *kept.sum(axis=1).cumsum().tolist()]
    last.arrayIndices.values = kept.nonzero()[1].tolist()
    return replace(operand, sparsity=sparsity, stored=blocks[kept])


def type_code(element: Element) -> int:
    prefix = element.name.rstrip("0123456789")
    name = _TYPE_NAMES.get(element.name) or _TYPE_PREFIXES[prefix] + element.name.removeprefix(prefix)
    return int(getattr(schema.TensorType, name))


def to_tensor(operand: Operand, name: str) -> Any:
    tensor = schema.TensorT()
    tensor.name, tensor.type = name, type_code(element_of(operand.array.dtype))
    tensor.shape, tensor.hasRank = list(operand.array.shape), True
    tensor.isVariable, tensor.sparsity = operand.role == "state", operand.sparsity
    if operand.scale is not None:
        scales, zero_points = np.broadcast_arrays(np.atleast_1d(operand.scale), operand.zero_point)
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale, tensor.quantization.zeroPoint = scales.tolist(), zero_points.tolist()
        tensor.quantization.quantizedDimension = operand.axis
    return tensor


def string_buffer(strings: Sequence[bytes]) -> bytes:
    """How TFLite stores strings: their count, the offset of each and of the end, and their bytes."""
    offsets = itertools.accumulate(map(len, strings), initial=4 * (len(strings) + 2))
    return struct.pack(f"<{len(strings) + 2}i", len(strings), *offsets) + b"".join(strings)


def to_buffer(operand: Operand) -> Any:
    array = operand.array if operand.stored is None else operand.stored
    if element_of(array.dtype) is string:
        data = string_buffer(list(array.flat))
    elif element_of(array.dtype) is i4:
        halves = np.pad(array.astype(np.int8).ravel() & 15, (0, array.size % 2)).astype(np.uint8)
        data = (halves[::2] | halves[1::2] << 4).tobytes()
    else:
        data = array.tobytes()
    buffer = schema.BufferT()
    buffer.data = np.frombuffer(data, np.uint8)
    return buffer
