// XNNPACK gets this wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @stride_past_window(%x: tensor<1x1x3x1xf32> {assay.input = dense<1.0> : tensor<1x1x3x1xf32>})
    -> (tensor<1x1x1x1xf32> {assay.expect = dense<2.0> : tensor<1x1x1x1xf32>}) {
  %filter = "tfl.pseudo_const"() {value = dense<1.0> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %bias = "tfl.pseudo_const"() {value = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = "tfl.conv_2d"(%x, %filter, %bias) {dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32,
      fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 3 : i32}
      : (tensor<1x1x3x1xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}

}
