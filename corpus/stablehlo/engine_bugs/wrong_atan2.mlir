// XLA gets these wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @over_one(%x: tensor<1x2x4x2xf64> {assay.input = dense<1.0> : tensor<1x2x4x2xf64>})
    -> (tensor<1x2x4x2xf64> {assay.expect = dense<0.7853981633974483> : tensor<1x2x4x2xf64>}) {
  %one = stablehlo.constant dense<1.0> : tensor<1x2x4x2xf64>
  %0 = stablehlo.atan2 %x, %one : tensor<1x2x4x2xf64>
  return %0 : tensor<1x2x4x2xf64>
}

func.func @selected_zeros(%x: tensor<1x1xui8> {assay.input = dense<0> : tensor<1x1xui8>})
    -> (tensor<1x1xf32> {assay.expect = dense<0.0> : tensor<1x1xf32>}) {
  %zero = stablehlo.constant dense<0> : tensor<1x1xui8>
  %0 = stablehlo.compare EQ, %x, %zero : (tensor<1x1xui8>, tensor<1x1xui8>) -> tensor<1x1xi1>
  %1 = stablehlo.select %0, %x, %zero : tensor<1x1xi1>, tensor<1x1xui8>
  %2 = stablehlo.convert %1 : (tensor<1x1xui8>) -> tensor<1x1xf32>
  %3 = stablehlo.atan2 %2, %2 : tensor<1x1xf32>
  return %3 : tensor<1x1xf32>
}

}
