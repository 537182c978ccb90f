// Compiling this kills the process; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition: a complex number converts as its real part"} {

func.func @complex_constant() -> (tensor<2xf32> {assay.expect = dense<1.0> : tensor<2xf32>}) {
  %x = stablehlo.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>
  %0 = stablehlo.convert %x : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

}
