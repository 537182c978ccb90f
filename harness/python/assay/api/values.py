"""Between NumPy's arrays and the interpreter's tensors."""

import contextlib
import functools
import re
from typing import Any

import numpy as np

from assay import _native
from assay._native import Tensor
from assay.errors import InvalidError, Location
from assay.ir.elements import ELEMENTS, Array, element_of, string

_NUMBERS = [each for each in ELEMENTS if each.kind not in ("string", "quantized")]
# ml_dtypes keeps a narrow integer in the low bits of its byte, and the interpreter extends it.
_NARROW = {each.dtype: each.mlir for each in _NUMBERS if each.kind.endswith("signed") and each.limits.bits < 8}
_NAMES = {each.dtype: each.mlir for each in _NUMBERS if each.dtype not in _NARROW}
_DTYPES = {name: dtype for dtype, name in _NAMES.items()}
_INTEGER = re.compile(r"(?:!quant\.uniform<|!tf_type\.q)?(?:s?i|int|(ui?|uint))(\d+)\b")


@functools.lru_cache(maxsize=256)
def dtype_of(element_type: str) -> np.dtype[Any] | None:
    """One that holds a type's numbers. A quantized type has that of its storage."""
    known = {**_DTYPES, **{name: dtype for dtype, name in _NARROW.items()}, "index": np.dtype(np.int64)}
    if element_type in known:
        return known[element_type]
    if (integer := _INTEGER.match(element_type)) and int(integer[2]) <= 64:
        size = next(size for size in (1, 2, 4, 8) if 8 * size >= int(integer[2]))
        return np.dtype(f"{'u' if integer[1] else 'i'}{size}")
    return None


def _typed(numbers: Any, dtype: np.dtype[Any]) -> Array:
    """Python's numbers have no width of their own. A float is rounded, but no number may lose its kind or wrap."""
    with contextlib.suppress(OverflowError, TypeError, ValueError):
        given, typed = np.asarray(numbers), np.array(numbers, dtype)
        if element_of(dtype).kind in ("float", "complex"):
            if given.dtype.kind in "biufc":
                return typed
        elif given.size == 0 or (given.dtype.kind in "biu" and typed.tolist() == given.tolist()):
            return typed
    raise InvalidError(f"{dtype} cannot hold {numbers!r:.60}")


def tensor_of(value: Any, element_type: str = "") -> Tensor:
    """An array keeps its dtype. Python's numbers and lists of them take the element type, if there is one."""
    if type(value) is np.ndarray and (name := _NAMES.get(value.dtype)) and value.flags.c_contiguous:
        return Tensor.of_numbers(name, value)
    dtype = None if hasattr(value, "dtype") else dtype_of(element_type)
    if element_type == string.mlir and not hasattr(value, "dtype"):
        value = np.array(value, object)
    array = np.asarray(value if dtype is None else _typed(value, dtype), order="C")
    if array.dtype.kind in "SUT" or (array.dtype == object and all(isinstance(x, str | bytes) for x in array.flat)):
        return Tensor.of_strings(array.shape, list(string(array).flat))
    if array.dtype in _NARROW:
        return Tensor.of_numbers("i8", array.astype(np.int8)).converted(_NARROW[array.dtype])
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    if array.dtype not in _NAMES:
        raise InvalidError(f"a tensor cannot hold {value!r:.60}, whose dtype is {array.dtype}")
    return Tensor.of_numbers(_NAMES[array.dtype], array)


def value_of(tensor: Tensor) -> Any:
    """An array, or a tuple of them. What NumPy has no dtype for, such as a list of tensors, is its literal as a str."""
    element_type = tensor.element_type
    if (dtype := _DTYPES.get(element_type)) is not None:
        tensor.copy_to(array := np.empty(tensor.shape, dtype))
        return array
    if (dtype := dtype_of(element_type)) is not None:
        return value_of(tensor.converted("i64")).astype(dtype)
    if element_type == string.mlir:
        return np.array(tensor.strings(), object).reshape(tensor.shape)
    if element_type == "tuple":
        return tuple(map(value_of, tensor.members()))
    return None if element_type == "none" else tensor.literal()


def location_of(location: _native.Location) -> Location | None:
    return Location(location.file, location.line, location.column) if location.file else None
