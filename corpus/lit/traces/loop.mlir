// The loop doubles the rows three times: 1, 2, 4, 8.
// RUN: assay run %s --input 'dense<1.0> : tensor<1x2xf32>' --trace-shapes --trace %t.json | FileCheck %s
// RUN: FileCheck %s --input-file %t.json --check-prefix=JSON

func.func @main(%x: tensor<1x2xf32>) -> tensor<*xf32> {
  %zero = arith.constant dense<0> : tensor<i32>
  // CHECK: "tf.While"{{.*}} // result 0: tensor<i32>; result 1: tensor<8x2xf32>, could be tensor<8x2xf32>{{$}}
  %0:2 = "tf.While"(%zero, %x) {cond = @more, body = @double, is_stateless = true, shape_invariant}
      : (tensor<i32>, tensor<1x2xf32>) -> (tensor<i32>, tensor<*xf32>)
  return %0#1 : tensor<*xf32>
}

// CHECK: sym_name = "more"{{.*}} argument 1: tensor<1..8x2xf32>, 4 times, could be tensor<?x2xf32>{{$}}
func.func private @more(%i: tensor<i32>, %x: tensor<*xf32>) -> tensor<i1> {
  %three = arith.constant dense<3> : tensor<i32>
  %0 = "tf.Less"(%i, %three) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %0 : tensor<i1>
}

// A type that is as tight as it can be gets no suggestion.
// CHECK: sym_name = "double"{{.*}} argument 1: tensor<1..4x2xf32>, 3 times{{$}}
func.func private @double(%i: tensor<i32>, %x: tensor<?x2xf32>) -> (tensor<i32>, tensor<?x?xf32>) {
  %zero = arith.constant dense<0> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %next = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  // CHECK: "tf.ConcatV2"{{.*}} // result 0: tensor<2..8x2xf32>, 3 times, could be tensor<?x2xf32>{{$}}
  // JSON: "declared": "tensor<?x?xf32>",
  // JSON-NEXT: "file": "{{.*}}loop.mlir",
  // JSON-NEXT: "line": [[#@LINE+8]],
  // JSON-NEXT: "op": "tf.ConcatV2",
  // JSON: "max": [
  // JSON-NEXT: 8,
  // JSON: "min": [
  // JSON-NEXT: 2,
  // JSON: "tighter": "tensor<?x2xf32>"
  // JSON-NEXT: }
  %0 = "tf.ConcatV2"(%x, %x, %zero) : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<i32>) -> tensor<?x?xf32>
  return %next, %0 : tensor<i32>, tensor<?x?xf32>
}
