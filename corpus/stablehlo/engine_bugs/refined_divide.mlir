// Refining the shapes of this kills the process; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "XLA's rule that an integer over zero is -1"} {

func.func @constants_by_zero() -> (tensor<?xi64> {assay.expect = dense<-1> : tensor<1xi64>}) {
  %zero = stablehlo.constant dense<0> : tensor<1xi64>
  %0 = "stablehlo.divide"(%zero, %zero) : (tensor<1xi64>, tensor<1xi64>) -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

}
