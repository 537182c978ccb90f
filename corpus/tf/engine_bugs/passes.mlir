// TensorFlow's kernels get these right and its passes do not; docs/reference/engine-bugs.md says how.

// Pass: -tf-standard-pipeline
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @square_of_complex_difference(
    %x: tensor<1xcomplex<f32>> {assay.input = dense<(0.0, 1.0)> : tensor<1xcomplex<f32>>},
    %y: tensor<1xcomplex<f32>> {assay.input = dense<(0.0, 0.0)> : tensor<1xcomplex<f32>>})
    -> (tensor<1xcomplex<f32>> {assay.expect = dense<(-1.0, 0.0)> : tensor<1xcomplex<f32>>}) {
  %0 = "tf.Sub"(%x, %y) : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  %1 = "tf.Square"(%0) : (tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  return %1 : tensor<1xcomplex<f32>>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @mean_of_large_integers(%x: tensor<2xi32> {assay.input = dense<2147483647> : tensor<2xi32>})
    -> (tensor<i32> {assay.expect = dense<2147483647> : tensor<i32>}) {
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Mean"(%x, %axis) : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @selu_gradient_at_zero(
    %gradient: tensor<1xf32> {assay.input = dense<1.0> : tensor<1xf32>},
    %output: tensor<1xf32> {assay.input = dense<0.0> : tensor<1xf32>})
    -> (tensor<1xf32> {assay.expect = dense<1.050701> : tensor<1xf32>}) {
  %0 = "tf.SeluGrad"(%gradient, %output) : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @top_of_zeros(%x: tensor<2xf32> {assay.input = dense<[-0.0, 0.0]> : tensor<2xf32>})
    -> (tensor<1xi32> {assay.expect = dense<0> : tensor<1xi32>}) {
  %k = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0:2 = "tf.TopKV2"(%x, %k) : (tensor<2xf32>, tensor<i32>) -> (tensor<1xf32>, tensor<1xi32>)
  return %0#1 : tensor<1xi32>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @clip_complex(%x: tensor<complex<f32>> {assay.input = dense<(0.0, 2.0)> : tensor<complex<f32>>})
    -> (tensor<complex<f32>> {assay.expect = dense<(0.0, 0.0)> : tensor<complex<f32>>}) {
  %low = "tf.Const"() {value = dense<(-1.0, 0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %high = "tf.Const"() {value = dense<(6.0, 0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %0 = "tf.ClipByValue"(%x, %low, %high)
      : (tensor<complex<f32>>, tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<complex<f32>>
  return %0 : tensor<complex<f32>>
}
}

// -----

// Pass: -tf-standard-pipeline
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @adjoint(
    %x: tensor<1x1xcomplex<f32>> {assay.input = dense<(0.0, 1.0)> : tensor<1x1xcomplex<f32>>},
    %y: tensor<1x1xcomplex<f32>> {assay.input = dense<(1.0, 0.0)> : tensor<1x1xcomplex<f32>>})
    -> (tensor<1x1xcomplex<f32>> {assay.expect = dense<(0.0, -1.0)> : tensor<1x1xcomplex<f32>>}) {
  %0 = "tf.BatchMatMulV2"(%x, %y) {adj_x = true}
      : (tensor<1x1xcomplex<f32>>, tensor<1x1xcomplex<f32>>) -> tensor<1x1xcomplex<f32>>
  return %0 : tensor<1x1xcomplex<f32>>
}
}

// -----

// Pass: -tf-standard-pipeline -tf-functional-control-flow-to-regions -inline -tf-shape-inference -xla-legalize-tf='device-type=XLA_CPU_JIT legalize-chlo=true' -canonicalize -symbol-dce -hlo-legalize-to-stablehlo
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {
func.func @complex_root_gradient(%y: tensor<complex<f32>> {assay.input = dense<(0.0, 1.0)> : tensor<complex<f32>>})
    -> (tensor<complex<f32>> {assay.expect = dense<(-0.5, 0.0)> : tensor<complex<f32>>}) {
  %0 = "tf.SqrtGrad"(%y, %y) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<complex<f32>>
  return %0 : tensor<complex<f32>>
}
}

// -----

// Pass: -canonicalize
module attributes {assay.derived = "the op's definition"} {
func.func @negated_comparison(%x: tensor<f32> {assay.input = dense<0x7FC00000> : tensor<f32>})
    -> (tensor<i1> {assay.expect = dense<true> : tensor<i1>}) {
  %0 = "tf.LessEqual"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %1 = "tf.LogicalNot"(%0) : (tensor<i1>) -> tensor<i1>
  return %1 : tensor<i1>
}
}

// -----

// Pass: -canonicalize
module attributes {assay.derived = "the op's definition", assay.signed_zeros} {
func.func @folded_minus_zero() -> (tensor<2xf32> {assay.expect = dense<-0.0> : tensor<2xf32>}) {
  %x = "tf.Const"() {value = dense<-0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shape = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = "tf.BroadcastTo"(%x, %shape) : (tensor<1xf32>, tensor<1xi32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
}

// -----

// Pass: -canonicalize
module attributes {assay.derived = "the op's definition", assay.signed_zeros} {
func.func @plus_zero(%x: tensor<f32> {assay.input = dense<-0.0> : tensor<f32>})
    -> (tensor<f32> {assay.expect = dense<0.0> : tensor<f32>}) {
  %zero = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.AddV2"(%x, %zero) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
}
