func.func @floors(%x: tensor<2xi32> {assay.input = dense<[-7, 7]> : tensor<2xi32>},
                  %y: tensor<i32> {assay.input = dense<2> : tensor<i32>})
    -> (tensor<2xi32> {assay.expect = dense<[-4, 3]> : tensor<2xi32>}) {
  %0 = "tf.FloorDiv"(%x, %y) : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// This case fails, to show how that looks: tf.Div rounds toward zero.
func.func @lowered(%x: tensor<2xi32> {assay.input = dense<[-7, 7]> : tensor<2xi32>},
                   %y: tensor<i32> {assay.input = dense<2> : tensor<i32>})
    -> (tensor<2xi32> {assay.expect = dense<[-4, 3]> : tensor<2xi32>}) {
  %0 = "tf.Div"(%x, %y) : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
