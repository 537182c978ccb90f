"""Activation functions, and the gradients of elementwise functions."""

from math import inf, nan

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, f32, qint8
from assay.ir.mlir import single_op, tensor_type
from recorder.case import derived
from recorder.tf import op
from recorder.values import extremes, uniform

POINTS = [-3.5, -0.4, 0, 0.7, 6, 7.5]
CORNERS = f32([-inf, -200, -1e-40, 0, 200, inf, nan])

for name in ("Elu", "LeakyRelu", "Relu", "Relu6", "Selu", "Softplus", "Softsign"):
    for t in FLOATS:
        op(name, f"{t}", t(POINTS))
        op(f"{name}Grad", f"{t}", uniform(t, 6), t(POINTS))
    op(name, "corners", CORNERS)
    op(f"{name}Grad", "corners", f32([2] * 7 + [inf] * 2), f32([*CORNERS, -1, 1]))
    op(f"{name}Grad", "does_not_broadcast", [1.0, 2.0], [1.0], error=True)
for name in ("Relu", "Relu6"):
    for t in INTEGERS:
        op(name, f"{t}", extremes(t))
        op(f"{name}Grad", f"{t}", t([3, 3, 3, 3]), t([t.limits.min, 0, 5, 6]))
QUANTIZED = tensor_type([3], qint8)
RELU = single_op("tf.Relu", [QUANTIZED], [QUANTIZED], {})
derived("Relu", "qint8", RELU, qint8([-128, 0, 127]), how="the stored integers or zero", expect=[qint8([0, 0, 127])])
for t in FLOATS:
    op("LeakyRelu", f"steep_{t}", t(POINTS), alpha=2.3, exact=True)
op("LeakyRelu", "negative_alpha", f32(POINTS), alpha=-0.5, exact=True)
op("LeakyReluGrad", "steep", uniform(f32, 6), f32(POINTS), alpha=2.3, exact=True)
op("Softplus", "tails", [-30.0, -14.0, 14.0, 30.0], rtol=2e-6)

for name in ("InvGrad", "ReciprocalGrad", "RsqrtGrad", "SigmoidGrad", "SqrtGrad", "TanhGrad"):
    for t in FLOATS + COMPLEX:
        op(name, f"{t}", uniform(t, 4, low=0.1, high=0.8), uniform(t, 4))
    op(name, "corners", [inf, nan, 0.0, 0.0, inf], [0.0, 0.0, 0.0, 1.0, 1.0])
    op(name, "takes_the_first_shape", [0.25, 0.5], [[1.0], [2.0]])
    op(name, "does_not_broadcast", [1.0, 2.0], [1.0], error=True)
