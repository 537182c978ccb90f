"""The quantized casts under each of their dialects' names. No engine runs them."""

from typing import Any

from assay.ir import mlir
from assay.ir.elements import Array, f16, f32, i8, i16, ui8
from recorder.case import derived

QUANTIZE = "clamp(round(x / scale) + zero point), with ties away from zero as in tfl.quantize"
DEQUANTIZE = "(stored - zero point) * scale"
BITS = "the same bits"

SIGNED = mlir.uniform_quantized(i8, 0.5, -1)
UNSIGNED = mlir.uniform_quantized(ui8, 0.25, 128)
NARROW = mlir.uniform_quantized(i8, 1.0, bounds=(-127, 127))
PER_AXIS = mlir.uniform_quantized(i16, [0.5, 2.0], [0, 10], axis=1)
HALF = mlir.uniform_quantized(i8, 0.5, expressed=f16)


def cast(op: str, name: str, x: Array, source: str, y: Array, target: str, how: str, **attributes: Any) -> None:
    types = [mlir.tensor_type(x.shape, source)], [mlir.tensor_type(y.shape, target)]
    derived(op, name, mlir.single_op(op, *types, attributes), x, how=how, expect=[y], exact=True)


for dialect in ("quant", "quantfork", "quantization"):
    qcast, dcast, scast, stats = (f"{dialect}.{name}" for name in ("qcast", "dcast", "scast", "stats"))
    cast(qcast, "ties", f32([-1.25, -0.25, 0, 0.25, 0.7]), "f32", i8([-4, -2, -1, 0, 0]), SIGNED, QUANTIZE)
    cast(qcast, "unsigned", f32([-100, -1, 1, 1e30]), "f32", ui8([0, 124, 132, 255]), UNSIGNED, QUANTIZE)
    cast(qcast, "narrow", f32([-128, 128]), "f32", i8([-127, 127]), NARROW, QUANTIZE)
    cast(qcast, "per_axis", f32([[1, 4], [-3, -8]]), "f32", i16([[2, 12], [-6, 6]]), PER_AXIS, QUANTIZE)
    cast(dcast, "signed", i8([-128, -1, 127]), SIGNED, f32([-63.5, 0, 64]), "f32", DEQUANTIZE)
    cast(dcast, "per_axis", i16([[2, 12], [-6, 6]]), PER_AXIS, f32([[1, 4], [-3, -8]]), "f32", DEQUANTIZE)
    cast(dcast, "f16", i8([-3, 5]), HALF, f16([-1.5, 2.5]), "f16", DEQUANTIZE)
    cast(scast, "to_storage", i8([-128, 5]), SIGNED, i8([-128, 5]), "i8", BITS)
    cast(scast, "signless_to_unsigned", i8([-1, 5]), "i8", ui8([255, 5]), UNSIGNED, BITS)
    cast(scast, "unsigned_to_signless", ui8([255, 5]), UNSIGNED, i8([-1, 5]), "i8", BITS)
    values = f32([-9, 0.5, 9])
    cast(stats, "does_not_clamp", values, "f32", values, "f32", "the operand", layerStats=mlir.dense(f32([0, 1])))
