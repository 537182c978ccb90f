// Compiling this kills the process; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition: the neighbours of 2 are 2 - 2^-23 and 2 + 2^-22"} {

func.func @reversed_map(%x: tensor<2xf32> {assay.input = dense<[1.0, 3.0]> : tensor<2xf32>})
    -> (tensor<2xf32> {assay.expect = dense<[0x40000001, 0x3FFFFFFF]> : tensor<2xf32>}) {
  %two = stablehlo.constant dense<2.0> : tensor<2xf32>
  %0 = "stablehlo.map"(%x, %two) ({
  ^bb0(%toward: tensor<f32>, %start: tensor<f32>):
    %next = "chlo.next_after"(%start, %toward) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    stablehlo.return %next : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = stablehlo.reverse %0, dims = [0] : tensor<2xf32>
  return %1 : tensor<2xf32>
}

}
