// Custom syntax is printed in generic form, which prints and runs the same again.
// RUN: assay print %s | FileCheck %s
// RUN: assay print %s | assay print - | FileCheck %s
// RUN: assay print %s | assay run - --input 'dense<4> : tensor<i32>' | FileCheck %s --check-prefix=RESULT

// CHECK: "func.func"() <{function_type = (tensor<i32>) -> tensor<i32>, sym_name = "main"}> ({
// CHECK-NEXT: ^bb0(%[[X:.*]]: tensor<i32>):
// CHECK-NEXT: %[[GRAPH:.*]] = "tf_executor.graph"() ({
// CHECK-NEXT: %[[ISLAND:.*]]:2 = "tf_executor.island"() ({
// CHECK-NEXT: %[[NEG:.*]] = "tf.Neg"(%[[X]]) : (tensor<i32>) -> tensor<i32>
// CHECK-NEXT: "tf_executor.yield"(%[[NEG]]) : (tensor<i32>) -> ()
// CHECK-NEXT: }) : () -> (tensor<i32>, !tf_executor.control)
// CHECK-NEXT: "tf_executor.fetch"(%[[ISLAND]]#0, %[[ISLAND]]#1) : (tensor<i32>, !tf_executor.control) -> ()
// CHECK-NEXT: }) : () -> tensor<i32>
// CHECK-NEXT: "func.return"(%[[GRAPH]]) : (tensor<i32>) -> ()
// RESULT: dense<-4> : tensor<i32>
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %0 = tf_executor.graph {
    %negated, %control = tf_executor.island wraps "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
    tf_executor.fetch %negated, %control : tensor<i32>, !tf_executor.control
  }
  return %0 : tensor<i32>
}
