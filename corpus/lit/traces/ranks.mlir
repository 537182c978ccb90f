// Shapes of different ranks are alternatives, and code that did not run has no comment.
// RUN: assay run %s --trace-shapes | FileCheck %s

func.func @main() -> tensor<*xi32> {
  %x = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<*xi32>
  %0 = call @wrap(%x) : (tensor<*xi32>) -> tensor<*xi32>
  %1 = call @wrap(%0) : (tensor<*xi32>) -> tensor<*xi32>
  return %1 : tensor<*xi32>
}

// CHECK: "tf.Pack"{{.*}} // result 0: tensor<1x2xi32> or tensor<1x1x2xi32>, 2 times{{$}}
func.func private @wrap(%x: tensor<*xi32>) -> tensor<*xi32> {
  %0 = "tf.Pack"(%x) {axis = 0 : i64} : (tensor<*xi32>) -> tensor<*xi32>
  return %0 : tensor<*xi32>
}

// CHECK: "tf.Neg"{{.*}} -> tensor<*xi32>{{$}}
func.func private @unused(%x: tensor<*xi32>) -> tensor<*xi32> {
  %0 = "tf.Neg"(%x) : (tensor<*xi32>) -> tensor<*xi32>
  return %0 : tensor<*xi32>
}

// CHECK: dense<{{\[\[\[}}1, 2]]]> : tensor<1x1x2xi32>
