// XLA's simplifier gets these wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @crossed_clamp(%x: tensor<1xui32> {assay.input = dense<0> : tensor<1xui32>},
    %low: tensor<1xui32> {assay.input = dense<1> : tensor<1xui32>},
    %high: tensor<1xui32> {assay.input = dense<0> : tensor<1xui32>})
    -> (tensor<1xui32> {assay.expect = dense<1> : tensor<1xui32>}) {
  %0 = stablehlo.clamp %low, %x, %high : tensor<1xui32>
  %1 = stablehlo.maximum %0, %low : tensor<1xui32>
  return %1 : tensor<1xui32>
}

func.func @masked_nan(%mask: tensor<1xi1> {assay.input = dense<false> : tensor<1xi1>},
    %x: tensor<1xf32> {assay.input = dense<0x7FC00000> : tensor<1xf32>})
    -> (tensor<1xf32> {assay.expect = dense<0x7FC00000> : tensor<1xf32>}) {
  %0 = stablehlo.convert %mask : (tensor<1xi1>) -> tensor<1xf32>
  %1 = stablehlo.multiply %0, %x : tensor<1xf32>
  return %1 : tensor<1xf32>
}

func.func @logarithm_of_power(%x: tensor<1xf32> {assay.input = dense<-1.0> : tensor<1xf32>},
    %y: tensor<1xf32> {assay.input = dense<1.0> : tensor<1xf32>})
    -> (tensor<1xf32> {assay.expect = dense<0x7FC00000> : tensor<1xf32>}) {
  %0 = stablehlo.power %x, %y : tensor<1xf32>
  %1 = stablehlo.log %0 : tensor<1xf32>
  return %1 : tensor<1xf32>
}

}
