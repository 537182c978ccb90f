// XLA gets these wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @power_of_zero(%x: tensor<i32> {assay.input = dense<0> : tensor<i32>},
                         %y: tensor<i32> {assay.input = dense<64> : tensor<i32>})
    -> (tensor<i32> {assay.expect = dense<0> : tensor<i32>}) {
  %0 = stablehlo.power %x, %y : tensor<i32>
  return %0 : tensor<i32>
}

func.func @equal_real_parts(%x: tensor<complex<f32>> {assay.input = dense<(1.0, 2.0)> : tensor<complex<f32>>},
                            %y: tensor<complex<f32>> {assay.input = dense<(1.0, 1.0)> : tensor<complex<f32>>})
    -> (tensor<complex<f32>> {assay.expect = dense<(1.0, 1.0)> : tensor<complex<f32>>},
        tensor<complex<f32>> {assay.expect = dense<(1.0, 1.0)> : tensor<complex<f32>>}) {
  %0 = stablehlo.minimum %x, %y : tensor<complex<f32>>
  %1 = stablehlo.minimum %y, %x : tensor<complex<f32>>
  return %0, %1 : tensor<complex<f32>>, tensor<complex<f32>>
}

func.func @padded_tie(
    %x: tensor<3x1x2xf32> {assay.input = dense<[[[2.0, 9.0]], [[5.0, 1.0]], [[1.0, 4.0]]]> : tensor<3x1x2xf32>})
    -> (tensor<3x1x2xf32> {assay.expect = dense<[[[2.0, 0.0]], [[0.0, 1.0]], [[1.0, 0.0]]]> : tensor<3x1x2xf32>}) {
  %ones = stablehlo.constant dense<1.0> : tensor<2x1x2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.select_and_scatter"(%x, %ones, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %first = stablehlo.compare LE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %first : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {
    window_dimensions = array<i64: 2, 3, 2>, window_strides = array<i64: 2, 3, 1>,
    padding = dense<[[1, 0], [2, 0], [1, 0]]> : tensor<3x2xi64>
  } : (tensor<3x1x2xf32>, tensor<2x1x2xf32>, tensor<f32>) -> tensor<3x1x2xf32>
  return %0 : tensor<3x1x2xf32>
}

}
