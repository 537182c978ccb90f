"""Constants, as TensorFlow's importer prints them."""

from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from assay.ir import mlir
from assay.ir.elements import (
    COMPLEX,
    FLOATS,
    INTEGERS,
    QINTS,
    Array,
    element_of,
    f32,
    i1,
    i16,
    i64,
    qint8,
    qint32,
    quint8,
    string,
)
from recorder.case import derived
from recorder.tf import dtype, program
from recorder.values import extremes, ramp


def _tensors(*arrays: Array) -> list[Any]:
    return [tf.constant(array, dtype(element_of(array.dtype))) for array in arrays]


def constants(name: str, *arrays: Array) -> None:
    program("Const", name, partial(_tensors, *arrays), exact=True, signed_zeros=True)


constants("integers", *map(extremes, INTEGERS))
constants("floats", *map(extremes, FLOATS))
constants("complex", *(ramp(t, 2, 2) for t in COMPLEX))
constants("booleans", i1(True), ramp(i1, 3, 3))
constants("splats", f32(np.full((2, 3), 0.1)), i64([-1, -1]), string(["same", "same"]))
constants("empty", ramp(f32, 0), ramp(i64, 2, 0, 3), ramp(string, 0))
constants("hexadecimal", ramp(i16, 101), ramp(i1, 101))
constants("strings", string(""), string("0x41"), string([["a", ""], ['"\\\n', b"\x00\xff"]]))
for t in QINTS:
    constants(f"extremes_{t}", extremes(t))
constants("quantized_scalars", qint8(-3), quint8(200), qint32(-70000))
constants("quantized_matrix", ramp(qint8, 2, 3, start=-2))
constants("quantized_empty", ramp(qint8, 0, 2))


def quantized_splat() -> Any:
    """A proto with fewer values than elements repeats its last."""
    proto = tf.make_tensor_proto(np.zeros([2, 2], np.int8), tf.int8)
    proto.dtype, proto.tensor_content = tf.qint8.as_datatype_enum, b""
    proto.int_val.extend([5, -6])
    return tf.raw_ops.Const(value=proto, dtype=tf.qint8)


program("Const", "quantized_last_value_repeats", quantized_splat)

for name, value in {
    "scalar": f32(0.1),
    "integers": ramp(i64, 2, 2),
    "extremes": extremes(f32),
    "booleans": i1([True, False]),
    "splat": f32([[2, 2, 2]]),
    "empty": ramp(f32, 0, 3),
}.items():
    type_ = mlir.type_of(value)
    text = f"func.func @main() -> {type_} {{\n  %0 = arith.constant {mlir.dense(value)}\n  return %0 : {type_}\n}}"
    derived("arith.constant", name, text, how="it gives its attribute", expect=[value], exact=True, signed_zeros=True)
