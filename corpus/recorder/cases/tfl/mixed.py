"""Programs caught in the middle of conversion, recorded from the model that they become."""

import tensorflow as tf

from assay.ir.elements import f32
from recorder.tfl import program

HALFWAY = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Neg"(%x) {device = ""} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tfl.quantize"(%0) {qtype = tensor<4x!quant.uniform<i8:f32, 0.25>>, volatile}
      : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.25>>
  %2 = "quantfork.dcast"(%1) : (tensor<4x!quant.uniform<i8:f32, 0.25>>) -> tensor<4xf32>
  %3 = stablehlo.multiply %2, %x : tensor<4xf32>
  %4 = "tfl.maximum"(%3, %x) {fused_activation_function = "NONE", name = "last"}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %4 : tensor<4xf32>
}"""


def halfway(x: tf.Tensor) -> tf.Tensor:
    return tf.maximum(tf.quantization.fake_quant_with_min_max_args(-x, -32, 31.75) * x, x)


program("quantize", "among_other_dialects", halfway, f32([-0.3, -0.625, 2, -40]), text=HALFWAY, exact=True)
