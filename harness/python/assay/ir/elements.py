"""Element types, under their MLIR names, and the numpy arrays that hold them."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import ml_dtypes
import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Kind: TypeAlias = Literal["bool", "signed", "unsigned", "float", "complex", "string", "quantized"]


@dataclass(frozen=True)
class Element:
    """An element type. Calling it makes an array, as in `f32([1, 2])`, and its `str` suits a case's name."""

    name: str
    mlir: str
    kind: Kind
    dtype: np.dtype[Any]

    def __call__(self, values: Any) -> Array:
        if self.kind == "string":
            strings = np.array(values, dtype=object)
            encoded = [item.encode() if isinstance(item, str) else bytes(item) for item in strings.flat]
            return np.array(encoded, dtype=object).reshape(strings.shape)
        if self.kind == "quantized":
            return self.storage(values).view(self.dtype)
        return np.array(values, dtype=self.dtype)

    def __str__(self) -> str:
        return self.name

    @property
    def storage(self) -> "Element":
        """The integer type that holds a quantized type; any other type is its own storage."""
        return _BY_DTYPE[self.dtype[0]] if self.kind == "quantized" else self

    @property
    def limits(self) -> Any:
        """The `min`, `max` and `bits` of a number type, and for floats `eps`, `tiny` and the rest of `numpy.finfo`."""
        return ml_dtypes.finfo(self.dtype) if self.kind in ("float", "complex") else ml_dtypes.iinfo(self.storage.dtype)


_BY_DTYPE: dict[np.dtype[Any], Element] = {}


def _element(name: str, kind: Kind, dtype: Any, mlir: str | None = None) -> Element:
    element = Element(name, mlir or name, kind, np.dtype(dtype))
    _BY_DTYPE[element.dtype] = element
    return element


def _qint(name: str, storage: Element) -> Element:
    # TensorFlow tells a quantized array from its storage by a record of one field.
    return _element(name, "quantized", [(name, storage.dtype)], f"!tf_type.{name}")


i1 = _element("i1", "bool", np.bool_)
i2 = _element("i2", "signed", ml_dtypes.int2)
i4 = _element("i4", "signed", ml_dtypes.int4)
i8 = _element("i8", "signed", np.int8)
i16 = _element("i16", "signed", np.int16)
i32 = _element("i32", "signed", np.int32)
i64 = _element("i64", "signed", np.int64)
ui2 = _element("ui2", "unsigned", ml_dtypes.uint2)
ui4 = _element("ui4", "unsigned", ml_dtypes.uint4)
ui8 = _element("ui8", "unsigned", np.uint8)
ui16 = _element("ui16", "unsigned", np.uint16)
ui32 = _element("ui32", "unsigned", np.uint32)
ui64 = _element("ui64", "unsigned", np.uint64)
f4E2M1FN = _element("f4E2M1FN", "float", ml_dtypes.float4_e2m1fn)
f6E2M3FN = _element("f6E2M3FN", "float", ml_dtypes.float6_e2m3fn)
f6E3M2FN = _element("f6E3M2FN", "float", ml_dtypes.float6_e3m2fn)
f8E3M4 = _element("f8E3M4", "float", ml_dtypes.float8_e3m4)
f8E4M3 = _element("f8E4M3", "float", ml_dtypes.float8_e4m3)
f8E4M3FN = _element("f8E4M3FN", "float", ml_dtypes.float8_e4m3fn)
f8E4M3FNUZ = _element("f8E4M3FNUZ", "float", ml_dtypes.float8_e4m3fnuz)
f8E4M3B11FNUZ = _element("f8E4M3B11FNUZ", "float", ml_dtypes.float8_e4m3b11fnuz)
f8E5M2 = _element("f8E5M2", "float", ml_dtypes.float8_e5m2)
f8E5M2FNUZ = _element("f8E5M2FNUZ", "float", ml_dtypes.float8_e5m2fnuz)
f8E8M0FNU = _element("f8E8M0FNU", "float", ml_dtypes.float8_e8m0fnu)
bf16 = _element("bf16", "float", ml_dtypes.bfloat16)
f16 = _element("f16", "float", np.float16)
f32 = _element("f32", "float", np.float32)
f64 = _element("f64", "float", np.float64)
c64 = _element("c64", "complex", np.complex64, "complex<f32>")
c128 = _element("c128", "complex", np.complex128, "complex<f64>")
string = _element("string", "string", object, "!tf_type.string")
qint8 = _qint("qint8", i8)
qint16 = _qint("qint16", i16)
qint32 = _qint("qint32", i32)
quint8 = _qint("quint8", ui8)
quint16 = _qint("quint16", ui16)

ELEMENTS = tuple(_BY_DTYPE.values())
SIGNED = (i8, i16, i32, i64)
UNSIGNED = (ui8, ui16, ui32, ui64)
INTEGERS = SIGNED + UNSIGNED
FLOATS = (bf16, f16, f32, f64)
COMPLEX = (c64, c128)
QINTS = (qint8, qint16, qint32, quint8, quint16)


def element_of(dtype: Any) -> Element:
    return _BY_DTYPE[np.dtype(dtype)]


def element_named(spelling: str) -> Element:
    return next(element for element in _BY_DTYPE.values() if element.mlir == spelling)


def as_array(value: Any) -> Array:
    """An array stays as it is. Python's own numbers become i32, f32 and c64, and its text becomes byte strings."""
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        return string(value)
    if isinstance(value, np.ndarray | np.generic):
        return array
    if isinstance(value, list | tuple) and any(isinstance(item, np.ndarray | np.generic) for item in value):
        return array
    return {"b": i1, "i": i32, "f": f32, "c": c64}[array.dtype.kind](value)
