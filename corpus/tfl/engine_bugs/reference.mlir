// TFLite's reference kernels get these wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @offset_with_end_mask(%x: tensor<4xi32> {assay.input = dense<[1, 2, 3, 4]> : tensor<4xi32>})
    -> (tensor<?xi32> {assay.expect = dense<[2, 3, 4]> : tensor<3xi32>}) {
  %one = "tfl.pseudo_const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = "tfl.strided_slice"(%x, %one, %one, %one) {begin_mask = 0 : i32, ellipsis_mask = 0 : i32, end_mask = 1 : i32, new_axis_mask = 0 : i32, offset = true, shrink_axis_mask = 0 : i32} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func @lstm_without_activation(%x: tensor<1x1xf32> {assay.input = dense<1.0> : tensor<1x1xf32>})
    -> (tensor<1x1xf32> {assay.expect = dense<0.75> : tensor<1x1xf32>}) {
  %none = "tfl.no_value"() {value} : () -> none
  %zero = "tfl.pseudo_const"() {value = dense<0.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %three = "tfl.pseudo_const"() {value = dense<3.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %bias = "tfl.pseudo_const"() {value = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %output = "tfl.pseudo_const"() {value = dense<0.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %cell = "tfl.pseudo_const"() {value = dense<0.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %0 = "tfl.lstm"(%x, %zero, %zero, %three, %zero, %zero, %zero, %zero, %zero, %none, %none, %none, %bias, %bias, %bias, %bias, %none, %none, %output, %cell, %none, %none, %none, %none) ({}) {fused_activation_function = "NONE", kernel_type = #tfl<lstm_kernel_type_attr FULL>} : (tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, none, none, none, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, none, none, tensor<1x1xf32>, tensor<1x1xf32>, none, none, none, none) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

func.func @adjoint_batches(%x: tensor<2x1x1xf32> {assay.input = dense<[[[2.0]], [[3.0]]]> : tensor<2x1x1xf32>},
    %y: tensor<1x1x1xf32> {assay.input = dense<1.0> : tensor<1x1x1xf32>})
    -> (tensor<2x1x1xf32> {assay.expect = dense<[[[2.0]], [[3.0]]]> : tensor<2x1x1xf32>}) {
  %0 = "tfl.batch_matmul"(%x, %y) {adj_x = true, adj_y = true} : (tensor<2x1x1xf32>, tensor<1x1x1xf32>) -> tensor<2x1x1xf32>
  return %0 : tensor<2x1x1xf32>
}

func.func @far_above_range(%x: tensor<1xf32> {assay.input = dense<1.0e9> : tensor<1xf32>})
    -> (tensor<1x!quant.uniform<i8:f32, 0.25>> {assay.expect = dense<127> : tensor<1xi8>}) {
  %0 = "tfl.quantize"(%x) : (tensor<1xf32>) -> tensor<1x!quant.uniform<i8:f32, 0.25>>
  return %0 : tensor<1x!quant.uniform<i8:f32, 0.25>>
}

func.func @rescaled_sum(%x: tensor<1x2x!quant.uniform<i8:f32, 0.25>> {assay.input = dense<[[-3, 1]]> : tensor<1x2xi8>})
    -> (tensor<1x!quant.uniform<i8:f32, 0.25:20>> {assay.expect = dense<18> : tensor<1xi8>}) {
  %axis = "tfl.pseudo_const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = "tfl.sum"(%x, %axis) {keep_dims = false} : (tensor<1x2x!quant.uniform<i8:f32, 0.25>>, tensor<1xi32>) -> tensor<1x!quant.uniform<i8:f32, 0.25:20>>
  return %0 : tensor<1x!quant.uniform<i8:f32, 0.25:20>>
}

func.func @last_neighbour(%x: tensor<1x1x1x2xf32> {assay.input = dense<[[[[3.0, 4.0]]]]> : tensor<1x1x1x2xf32>})
    -> (tensor<1x1x1x2xf32> {assay.expect = dense<[[[[0.6, 0.8]]]]> : tensor<1x1x1x2xf32>}) attributes {assay.rtol = 1.0e-6} {
  %0 = "tfl.local_response_normalization"(%x) {alpha = 1.0 : f32, beta = 0.5 : f32, bias = 0.0 : f32, radius = 1 : i32}
      : (tensor<1x1x1x2xf32>) -> tensor<1x1x1x2xf32>
  return %0 : tensor<1x1x1x2xf32>
}

}
