// TensorFlow's kernels get these wrong; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition"} {

func.func @round_integers(%x: tensor<3xi32> {assay.input = dense<[1, 5, -7]> : tensor<3xi32>})
    -> (tensor<3xi32> {assay.expect = dense<[1, 5, -7]> : tensor<3xi32>}) {
  %0 = "tf.Round"(%x) : (tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

func.func @pool_past_window(
    %x: tensor<1x3x1x1x1xf32> {assay.input = dense<[[[[[1.0]]], [[[2.0]]], [[[3.0]]]]]> : tensor<1x3x1x1x1xf32>})
    -> (tensor<1x1x1x1x1xf32> {assay.expect = dense<1.0> : tensor<1x1x1x1x1xf32>}) {
  %0 = "tf.AvgPool3D"(%x) {ksize = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 3, 1, 1, 1]}
      : (tensor<1x3x1x1x1xf32>) -> tensor<1x1x1x1x1xf32>
  return %0 : tensor<1x1x1x1x1xf32>
}

func.func @trigamma_below_nine(%x: tensor<f32> {assay.input = dense<-9.25> : tensor<f32>})
    -> (tensor<f32> {assay.expect = dense<19.636734> : tensor<f32>})
    attributes {assay.rtol = 1.0e-5 : f64} {
  %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.Polygamma"(%one, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @gamma_gradient_in_tail(
    %alpha: tensor<f32> {assay.input = dense<100.0> : tensor<f32>},
    %sample: tensor<f32> {assay.input = dense<1.0> : tensor<f32>})
    -> (tensor<f32> {assay.expect = dense<0.04656359> : tensor<f32>})
    attributes {assay.rtol = 1.0e-5 : f64} {
  %0 = "tf.RandomGammaGrad"(%alpha, %sample) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @igamma_gradient_of_large(%a: tensor<f32> {assay.input = dense<10000.0> : tensor<f32>})
    -> (tensor<f32> {assay.expect = dense<-0.0039894387> : tensor<f32>})
    attributes {assay.rtol = 1.0e-5 : f64} {
  %0 = "tf.IgammaGradA"(%a, %a) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @fused_filter_format(
    %x: tensor<1x2x2x2xf32> {assay.input = dense<[[[[0.0, 1.0], [0.0, 0.0]], [[0.0, 0.0], [0.0, 0.0]]]]> : tensor<1x2x2x2xf32>})
    -> (tensor<1x1x1x2xf32> {assay.expect = dense<[[[[5.0, 13.0]]]]> : tensor<1x1x1x2xf32>}) {
  %filter = "tf.Const"() {value = dense<[[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]],
                                         [[[9.0, 10.0], [11.0, 12.0]], [[13.0, 14.0], [15.0, 16.0]]]]> : tensor<2x2x2x2xf32>}
      : () -> tensor<2x2x2x2xf32>
  %bias = "tf.Const"() {value = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "tf._FusedConv2D"(%x, %filter, %bias) {filter_format = "OIHW", fused_ops = ["BiasAdd"], num_args = 1 : i64,
      operandSegmentSizes = array<i32: 1, 1, 1, 0>, padding = "VALID", strides = [1, 1, 1, 1]}
      : (tensor<1x2x2x2xf32>, tensor<2x2x2x2xf32>, tensor<2xf32>) -> tensor<1x1x1x2xf32>
  return %0 : tensor<1x1x1x2xf32>
}

func.func @padded_minus_infinity(%x: tensor<1x1x1x2x1xf32> {assay.input = dense<0xFF800000> : tensor<1x1x1x2x1xf32>})
    -> (tensor<1x1x1x2x1xf32> {assay.expect = dense<0xFF800000> : tensor<1x1x1x2x1xf32>}) {
  %0 = "tf.MaxPool3D"(%x) {ksize = [1, 1, 1, 2, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}
      : (tensor<1x1x1x2x1xf32>) -> tensor<1x1x1x2x1xf32>
  return %0 : tensor<1x1x1x2x1xf32>
}

func.func @response_beside_nan(%x: tensor<1x1x1x2xf32> {assay.input = dense<[[[[0x7FC00000, 1.0]]]]> : tensor<1x1x1x2xf32>})
    -> (tensor<1x1x1x2xf32> {assay.expect = dense<[[[[0x7FC00000, 0.5]]]]> : tensor<1x1x1x2xf32>}) {
  %0 = "tf.LRN"(%x) {bias = 3.0 : f32, depth_radius = 0 : i64} : (tensor<1x1x1x2xf32>) -> tensor<1x1x1x2xf32>
  return %0 : tensor<1x1x1x2xf32>
}

func.func @bessel_at_pole(%x: tensor<1xf32> {assay.input = dense<0.0> : tensor<1xf32>})
    -> (tensor<1xf32> {assay.expect = dense<0xFF800000> : tensor<1xf32>}) {
  %0 = "tf.BesselY1"(%x) : (tensor<1xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

}
