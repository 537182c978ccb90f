func.func @reference(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {
  %logits = call @logits(%x) : (tensor<?x3xf32>) -> tensor<?x2xf32>
  %0 = "tf.Softmax"(%logits) : (tensor<?x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

func.func @lowered(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {
  %logits = call @logits(%x) : (tensor<?x3xf32>) -> tensor<?x2xf32>
  %0 = stablehlo.custom_call @softmax_rows(%logits) : (tensor<?x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

func.func private @logits(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {
  %weights = "tf.Const"() {value = dense<[[0.5, -1.0], [2.0, 0.25], [-1.5, 1.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %0 = "tf.MatMul"(%x, %weights) : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
