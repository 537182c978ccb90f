// Each repetition starts from fresh state, so the variable is never yet initialized.
// RUN: assay run %s --repeat 3 2>&1 | FileCheck %s
// CHECK: note: 3 runs took
// CHECK-NEXT: dense<false> : tensor<i1>
// CHECK-NOT: dense

func.func @main() -> tensor<i1> {
  %one = arith.constant dense<1> : tensor<i32>
  %variable = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
  %0 = "tf.VarIsInitializedOp"(%variable) : (tensor<!tf_type.resource>) -> tensor<i1>
  "tf.AssignVariableOp"(%variable, %one) : (tensor<!tf_type.resource>, tensor<i32>) -> ()
  return %0 : tensor<i1>
}
