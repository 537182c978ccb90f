// TFLite's optimized kernels get this wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @product_of_one(%x: tensor<1x2x!quant.uniform<i8:f32, 0.03>> {assay.input = dense<[[1, 0]]> : tensor<1x2xi8>},
    %axis: tensor<1xi32> {assay.input = dense<0> : tensor<1xi32>})
    -> (tensor<1x2x!quant.uniform<i8:f32, 0.03:-128>> {assay.expect = dense<[[-127, -128]]> : tensor<1x2xi8>}) {
  %0 = "tfl.reduce_prod"(%x, %axis) {keep_dims = true} : (tensor<1x2x!quant.uniform<i8:f32, 0.03>>, tensor<1xi32>) -> tensor<1x2x!quant.uniform<i8:f32, 0.03:-128>>
  return %0 : tensor<1x2x!quant.uniform<i8:f32, 0.03:-128>>
}

}
