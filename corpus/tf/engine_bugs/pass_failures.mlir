// TensorFlow's passes die of these, or make them ill-formed; docs/reference/engine-bugs.md says how.

// Pass: -tf-standard-pipeline
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @maximum_broadcasts(%x: tensor<1x1xf32> {assay.input = dense<1.0> : tensor<1x1xf32>})
    -> (tensor<1x2xf32> {assay.expect = dense<1.0> : tensor<1x2xf32>}) {
  %zeros = "tf.Const"() {value = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "tf.Maximum"(%x, %zeros) : (tensor<1x1xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}
}

// -----

// Pass: -tf-standard-pipeline
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @times_zero(%x: tensor<2xf32> {assay.input = dense<[1.0, 2.0]> : tensor<2xf32>})
    -> (tensor<2xf32> {assay.expect = dense<0.0> : tensor<2xf32>}) {
  %zero = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.MulNoNan"(%x, %zero) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
}

// -----

// Pass: -tf-standard-pipeline
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @product_of_i16(%x: tensor<1x1xi16> {assay.input = dense<3> : tensor<1x1xi16>})
    -> (tensor<1x1xi16> {assay.expect = dense<9> : tensor<1x1xi16>}) {
  %0 = "tf.BatchMatMulV2"(%x, %x) : (tensor<1x1xi16>, tensor<1x1xi16>) -> tensor<1x1xi16>
  return %0 : tensor<1x1xi16>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @ellipsis_over_new_axis(%x: tensor<1xi32> {assay.input = dense<3> : tensor<1xi32>})
    -> (tensor<1xi32> {assay.expect = dense<3> : tensor<1xi32>}) {
  %zero = "tf.Const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %one = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = "tf.StridedSlice"(%x, %zero, %zero, %one) {ellipsis_mask = 1, new_axis_mask = 1}
      : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %0 : tensor<1xi32>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @zeros_like_strings(%x: tensor<1x!tf_type.string> {assay.input = dense<"a"> : tensor<1x!tf_type.string>})
    -> (tensor<1x!tf_type.string> {assay.expect = dense<""> : tensor<1x!tf_type.string>}) {
  %0 = "tf.ZerosLike"(%x) : (tensor<1x!tf_type.string>) -> tensor<1x!tf_type.string>
  return %0 : tensor<1x!tf_type.string>
}
}
