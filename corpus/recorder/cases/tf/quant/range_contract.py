"""Convolutions and products of bytes whose ranges are operands."""

from assay.ir.elements import qint32, quint8, ui8
from recorder.tf import op
from recorder.values import uniform

for name, ranges in (("around_zero", (-1.3, 2.0, -0.5, 0.25)), ("above_zero", (0.0, 6.0, 1.0, 3.0))):
    image, weights = quint8(uniform(ui8, 1, 3, 4, 2, high=255)), quint8(uniform(ui8, 2, 2, 2, 3, high=255))
    for padding, stride in (("SAME", 2), ("VALID", 1)):
        window = {"strides": [1, stride, stride, 1], "padding": padding}
        op("QuantizedConv2D", f"{name}_{padding.lower()}", image, weights, *ranges, out_type=qint32, **window)
    op("QuantizedMatMul", name, image[0, 0], weights[0, 0], *ranges, Toutput=qint32)
    op("QuantizedMatMul", f"{name}_transposed", image[0, 0], image[0, 1], *ranges, transpose_a=True)
