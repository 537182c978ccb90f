"""Ops that change only the sign keep the other bits of a signalling NaN."""

from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import bf16, f16, f32, i16, i32
from recorder.corners import payloads
from recorder.tf import program


def on_bits(name: str, dtype: Any, bits: Any) -> Any:
    return tf.bitcast(getattr(tf.raw_ops, name)(x=tf.bitcast(bits, dtype)), bits.dtype)


for name in ("Abs", "Neg"):
    for t, word in ((f16, i16), (bf16, i16), (f32, i32)):
        program(name, f"payloads_{t}", partial(on_bits, name, t.dtype), payloads(t).view(word.dtype))
