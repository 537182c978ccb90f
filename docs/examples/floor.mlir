func.func @main(%x: tensor<2xi32>, %y: tensor<i32>) -> tensor<2xi32> {
  %0 = "tf.FloorDiv"(%x, %y) : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
