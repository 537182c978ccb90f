// XLA gets this wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @long_stride(%x: tensor<f32> {assay.input = dense<3.0> : tensor<f32>})
    -> (tensor<f32> {assay.expect = dense<6.0> : tensor<f32>}) {
  %start = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.while(%y = %x, %i = %start) : tensor<f32>, tensor<i32> cond {
    %limit = stablehlo.constant dense<1> : tensor<i32>
    %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %stride = stablehlo.constant dense<2> : tensor<i32>
    %twice = stablehlo.add %y, %y : tensor<f32>
    %next = stablehlo.add %i, %stride : tensor<i32>
    stablehlo.return %twice, %next : tensor<f32>, tensor<i32>
  }
  return %0#0 : tensor<f32>
}

}
