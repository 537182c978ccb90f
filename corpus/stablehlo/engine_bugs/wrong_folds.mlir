// XLA gets these wrong only where the operands are constants; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition, and XLA's result for the same operands as arguments"} {

func.func @leading_zeros() -> (tensor<i32> {assay.expect = dense<0> : tensor<i32>}) {
  %x = stablehlo.constant dense<-1> : tensor<i32>
  %0 = stablehlo.count_leading_zeros %x : tensor<i32>
  return %0 : tensor<i32>
}

func.func @true_plus_true() -> (tensor<i1> {assay.expect = dense<true> : tensor<i1>}) {
  %x = stablehlo.constant dense<true> : tensor<i1>
  %0 = stablehlo.add %x, %x : tensor<i1>
  return %0 : tensor<i1>
}

func.func @power_of_minus_one() -> (tensor<i32> {assay.expect = dense<-1> : tensor<i32>}) {
  %x = stablehlo.constant dense<-1> : tensor<i32>
  %y = stablehlo.constant dense<-3> : tensor<i32>
  %0 = stablehlo.power %x, %y : tensor<i32>
  return %0 : tensor<i32>
}

func.func @wrapping_convolution() -> (tensor<1x1x2xi8> {assay.expect = dense<[[[-9, -49]]]> : tensor<1x1x2xi8>}) {
  %x = stablehlo.constant dense<[[[-5, 1, 0]]]> : tensor<1x1x3xi8>
  %w = stablehlo.constant dense<[[[-49, 2]]]> : tensor<1x1x2xi8>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x1x3xi8>, tensor<1x1x2xi8>) -> tensor<1x1x2xi8>
  return %0 : tensor<1x1x2xi8>
}

func.func @largest_index() -> (tensor<2xf32> {assay.expect = dense<[3.0, 2.0]> : tensor<2xf32>}) {
  %x = stablehlo.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %i = stablehlo.constant dense<[[18446744073709551615], [1]]> : tensor<2x1xui64>
  %0 = "stablehlo.gather"(%x, %i) {
    dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1>
  } : (tensor<3xf32>, tensor<2x1xui64>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

}
