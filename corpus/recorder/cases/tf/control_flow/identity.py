"""Ops that pass their operands on unchanged."""

import tensorflow as tf

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, QINTS, bf16, c64, f32, f64, i1, i32, i64, qint8, string
from recorder.tf import graph, op, program
from recorder.values import extremes, ramp

for t in (i1, *INTEGERS, *COMPLEX, *QINTS, string):
    op("Identity", f"matrix_{t}", ramp(t, 2, 2))
for t in FLOATS:
    op("Identity", f"extremes_{t}", extremes(t), signed_zeros=True)
op("Identity", "empty", ramp(f32, 2, 0, 3))
op("Identity", "raw_bytes", string([b"", b"\x00\xff", 'a "b" \\ é\n']))
program("Identity", "unranked", tf.identity, ramp(i32, 2, 1, 2), shapes=[None])

op("IdentityN", "one", [f32(1.5)])
op("IdentityN", "mixed", [ramp(i64, 3), string("a"), ramp(c64, 1, 2), i1([]), qint8([-128, 127])])

for name in ("StopGradient", "PreventGradient", "Snapshot", "GuaranteeConst", "DeepCopy"):
    op(name, "extremes", extremes(f32), signed_zeros=True)
    op(name, "empty", ramp(f64, 0, 2))
    for t in (i1, i64, bf16, c64) if name == "Snapshot" else (i1, i64, bf16, c64, string):
        op(name, f"matrix_{t}", ramp(t, 2, 3))
op("PreventGradient", "message", f32([1, 2]), message="no gradient here")

op("PlaceholderWithDefault", "gives_the_default", ramp(f32, 2, 2), shape=[2, 2])
op("PlaceholderWithDefault", "partial_shape", ramp(string, 3), shape=[None])
op("Placeholder", "is_not_fed", dtype=f32, shape=[2], error=True)
graph("Placeholder", "is_needed", lambda x: x + tf.compat.v1.placeholder(tf.int32, []), 1, error=True)
