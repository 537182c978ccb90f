// StableHLO's passes get these wrong; docs/reference/engine-bugs.md says how.

// Pass: -stablehlo-legalize-to-linalg
module attributes {assay.derived = "the op's definition"} {
func.func @lowered_sum_of_booleans(%x: tensor<1xi1> {assay.input = dense<true> : tensor<1xi1>})
    -> (tensor<1xi1> {assay.expect = dense<true> : tensor<1xi1>}) {
  %0 = stablehlo.add %x, %x : tensor<1xi1>
  return %0 : tensor<1xi1>
}
}

// -----

// Pass: -stablehlo-legalize-to-linalg
module attributes {assay.derived = "the op's definition"} {
func.func @lowered_maximum_of_complex(
    %x: tensor<1xcomplex<f32>> {assay.input = dense<(0.0, 1.0)> : tensor<1xcomplex<f32>>},
    %y: tensor<1xcomplex<f32>> {assay.input = dense<(0.0, 2.0)> : tensor<1xcomplex<f32>>})
    -> (tensor<1xcomplex<f32>> {assay.expect = dense<(0.0, 2.0)> : tensor<1xcomplex<f32>>}) {
  %0 = stablehlo.maximum %x, %y : tensor<1xcomplex<f32>>
  return %0 : tensor<1xcomplex<f32>>
}
}
