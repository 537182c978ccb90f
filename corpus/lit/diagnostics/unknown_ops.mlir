// RUN: not assay run %s --split-input-file 2>&1 | FileCheck %s --implicit-check-not=error:

func.func @generic() {
  // CHECK: unknown_ops.mlir:[[@LINE+2]]:3: error: 'tf.Unheard': this op is not supported
  // CHECK-NEXT: note: in @generic
  "tf.Unheard"() : () -> ()
  return
}

// -----

func.func @custom() {
  // CHECK: unknown_ops.mlir:[[@LINE+1]]:{{[0-9]+}}: error: 'unheard.op': the custom syntax of this op is not supported
  unheard.op with words
  return
}

// -----

// One in a branch that is not taken stops nothing.
// CHECK: dense<true> : tensor<i1>
func.func @not_taken() -> tensor<i1> {
  %true = arith.constant dense<true> : tensor<i1>
  "tf.IfRegion"(%true) ({
    "tf.Yield"() : () -> ()
  }, {
    "tf.Unheard"() : () -> ()
    "tf.Yield"() : () -> ()
  }) {is_stateless = true} : (tensor<i1>) -> ()
  return %true : tensor<i1>
}
