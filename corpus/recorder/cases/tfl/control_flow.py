import tensorflow as tf

from assay.ir.elements import f32
from recorder.tfl import program


def doubles(x: tf.Tensor, limit: tf.Tensor) -> list[tf.Tensor]:
    return list(tf.while_loop(lambda n, x: x < limit, lambda n, x: [n + 1, x * 2], [0, x]))


def grows(x: tf.Tensor) -> list[tf.Tensor]:
    shapes = [tf.TensorShape([None])]
    return list(tf.while_loop(lambda x: tf.size(x) < 5, lambda x: [tf.concat([x, -x], 0)], [x], shapes))


program("while", "doubles", doubles, 3.0, 100.0)
program("while", "no_trips", doubles, 3.0, 1.0)
program("yield", "growing_state", grows, f32([1, 2]))

# The importer has no such ops to give, so these are other spellings of converted models.
IF = """
func.func @main(%condition: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.if"(%condition) ({
    %1 = "tfl.neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
    "tfl.yield"(%1) : (tensor<2xf32>) -> ()
  }, {
    %1 = tfl.mul %x, %x {fused_activation_function = "NONE"} : tensor<2xf32>
    "tfl.yield"(%1) : (tensor<2xf32>) -> ()
  }) : (tensor<i1>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}"""
for taken in (True, False):
    program("if", str(taken).lower(), lambda c, x: tf.cond(c, lambda: -x, lambda: x * x), taken, f32([3, -4]), text=IF)

CONTROL_NODES = """
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0, %first = tfl.control_node controls "tfl.neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1, %second = tfl.control_node(%first) {
    %2 = tfl.mul(%0, %x) <{fused_activation_function = "NONE"}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "tfl.yield"(%2) : (tensor<2xf32>) -> ()
  }
  return %1 : tensor<2xf32>
}"""
program("control_node", "both_forms", lambda x: -x * x, f32([3, -4]), text=CONTROL_NODES)

CUSTOM_TF = """
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.custom_tf"(%x) ({
  ^bb0(%inner: tensor<2xf32>):
    %1 = "tf.LeakyRelu"(%inner) {alpha = 0.25 : f32} : (tensor<2xf32>) -> tensor<2xf32>
    "tfl.yield"(%1) : (tensor<2xf32>) -> ()
  }) {alpha = 0.25 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}"""
program("custom_tf", "wraps_a_tf_op", lambda x: tf.nn.leaky_relu(x, 0.25), f32([3, -4]), text=CUSTOM_TF)
