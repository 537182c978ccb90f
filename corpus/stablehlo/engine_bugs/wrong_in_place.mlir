// XLA gets this wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @overlapping_update(%x: tensor<5xi32> {assay.input = dense<[0, 1, 2, 3, 4]> : tensor<5xi32>},
                              %row: tensor<i32> {assay.input = dense<0> : tensor<i32>})
    -> (tensor<1x5xi32> {assay.expect = dense<[[0, 0, 1, 2, 4]]> : tensor<1x5xi32>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %y = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<5xi32>) -> tensor<1x5xi32>
  %part = stablehlo.dynamic_slice %y, %row, %zero, sizes = [1, 3]
      : (tensor<1x5xi32>, tensor<i32>, tensor<i32>) -> tensor<1x3xi32>
  %0 = stablehlo.dynamic_update_slice %y, %part, %row, %one
      : (tensor<1x5xi32>, tensor<1x3xi32>, tensor<i32>, tensor<i32>) -> tensor<1x5xi32>
  return %0 : tensor<1x5xi32>
}

}
