// Results that TensorFlow does not promise are marked, and those that it does are not.
// RUN: assay run %s 2>&1 | FileCheck %s --implicit-check-not="is unspecified"

// CHECK: note: result 1 is unspecified
// CHECK: note: result 2 is unspecified
// CHECK: note: result 4 is unspecified
// CHECK: note: result 5 is unspecified
// CHECK: note: result 6 is unspecified
func.func @main() -> (tensor<2xi8>, tensor<2xui8>, tensor<2xi32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>,
                      tensor<i32>) {
  %edges = "tf.Const"() {value = dense<[-128.9, 127.9]> : tensor<2xf32>} : () -> tensor<2xf32>
  %nan = "tf.Const"() {value = dense<[1.0, 0x7FC00000]> : tensor<2xf32>} : () -> tensor<2xf32>
  %shape = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %below = "tf.Const"() {value = dense<-5> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Cast"(%edges) : (tensor<2xf32>) -> tensor<2xi8>
  %1 = "tf.Cast"(%edges) : (tensor<2xf32>) -> tensor<2xui8>
  %2 = "tf.Cast"(%nan) : (tensor<2xf32>) -> tensor<2xi32>
  %3 = "tf.Empty"(%shape) {init = true} : (tensor<1xi32>) -> tensor<2xf32>
  %4 = "tf.Empty"(%shape) : (tensor<1xi32>) -> tensor<2xf32>
  %5 = "tf.CumulativeLogsumexp"(%nan, %axis) : (tensor<2xf32>, tensor<i32>) -> tensor<2xf32>
  %6 = "tf.DataFormatDimMap"(%below) : (tensor<i32>) -> tensor<i32>
  return %0, %1, %2, %3, %4, %5, %6
      : tensor<2xi8>, tensor<2xui8>, tensor<2xi32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<i32>
}
