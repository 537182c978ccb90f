// A run that stops still prints its trace, and with --shapes warn it goes on.
// RUN: not assay run %s --trace-shapes | FileCheck %s
// RUN: assay run %s --shapes warn 2>&1 | FileCheck %s --check-prefix=WARN

func.func @main() -> tensor<i32> {
  %x = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<?xi32>
  // CHECK: "tf.Neg"{{.*}} // result 0: tensor<2xi32>, contradicts tensor<3xi32>
  // WARN: :[[@LINE+1]]:8: warning: 'tf.Neg': result 0 is tensor<2xi32>, but is declared tensor<3xi32>
  %0 = "tf.Neg"(%x) : (tensor<?xi32>) -> tensor<3xi32>
  // CHECK-NEXT: "tf.Size"{{.*}} -> tensor<i32>{{$}}
  // WARN-NEXT: dense<2> : tensor<i32>
  %1 = "tf.Size"(%0) : (tensor<3xi32>) -> tensor<i32>
  return %1 : tensor<i32>
}
