// A value that contradicts its declared type is an error with the op, its place, both shapes and the call stack.
// RUN: not assay run %s --split-input-file 2>&1 | FileCheck %s --implicit-check-not=error:

func.func private @inner(%x: tensor<?xi32>) {
  // CHECK: :[[@LINE+2]]:8: error: 'tf.Neg': result 0 is tensor<2xi32>, but is declared tensor<3xi32>
  // CHECK-NEXT: :[[@LINE+1]]:8: note: in @inner
  %0 = "tf.Neg"(%x) : (tensor<?xi32>) -> tensor<3xi32>
  return
}
func.func private @outer(%x: tensor<?xi32>) {
  // CHECK-NEXT: :[[@LINE+1]]:3: note: called from @outer
  call @inner(%x) : (tensor<?xi32>) -> ()
  return
}
func.func @result() {
  %x = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<?xi32>
  // CHECK-NEXT: :[[@LINE+1]]:3: note: called from @result
  "tf.PartitionedCall"(%x) {f = @outer} : (tensor<?xi32>) -> ()
  return
}

// -----

func.func @element_type() {
  %x = arith.constant dense<1> : tensor<i32>
  // CHECK: :[[@LINE+1]]:8: error: 'tf.Identity': result 0 is tensor<i32>, but is declared tensor<f32>
  %0 = "tf.Identity"(%x) : (tensor<i32>) -> tensor<f32>
  return
}

// -----

// The first iteration fits, and the second does not.
func.func @block_argument() {
  %x = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<*xi32>
  // CHECK: :[[@LINE+1]]:8: error: 'tf.WhileRegion': argument 0 is tensor<1x2xi32>, but is declared tensor<?xi32>
  %0 = "tf.WhileRegion"(%x) ({
  ^bb0(%state: tensor<*xi32>):
    %true = arith.constant dense<true> : tensor<i1>
    "tf.Yield"(%true) : (tensor<i1>) -> ()
  }, {
  ^bb0(%state: tensor<?xi32>):
    %packed = "tf.Pack"(%state) : (tensor<?xi32>) -> tensor<*xi32>
    "tf.Yield"(%packed) : (tensor<*xi32>) -> ()
  }) {is_stateless = true} : (tensor<*xi32>) -> tensor<*xi32>
  return
}

// -----

// CHECK: :[[@LINE+2]]:1: error: argument 0 of @callee is tensor<2xi32>, but is declared tensor<3xi32>
// CHECK-NEXT: note: in @callee
func.func private @callee(%x: tensor<3xi32>) {
  return
}
func.func @call_argument() {
  %x = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<?xi32>
  // CHECK-NEXT: :[[@LINE+1]]:3: note: called from @call_argument
  "tf.PartitionedCall"(%x) {f = @callee} : (tensor<?xi32>) -> ()
  return
}

// -----

func.func @returned() -> tensor<3xi32> {
  %x = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<?xi32>
  // CHECK: :[[@LINE+1]]:3: error: 'stablehlo.return': result 0 of @returned is tensor<2xi32>, but is declared tensor<3xi32>
  stablehlo.return %x : tensor<?xi32>
}

// -----

func.func private @same(%x: tensor<*xi32>) -> tensor<*xi32> {
  return %x : tensor<*xi32>
}
func.func @branch_output_shapes() {
  %x = arith.constant dense<1> : tensor<2xi32>
  // CHECK: :[[@LINE+1]]:8: error: 'tf.If': result 0 is tensor<2xi32>, but output_shapes declares [?, 2]
  %0 = "tf.If"(%x, %x) {then_branch = @same, else_branch = @same, is_stateless = true,
                        output_shapes = [#tf_type.shape<?x2>]} : (tensor<2xi32>, tensor<2xi32>) -> tensor<*xi32>
  return
}

// -----

func.func private @keep(%state: tensor<i32>, %element: tensor<*xi32>) -> tensor<i32> {
  return %state : tensor<i32>
}
func.func @dataset_output_shapes() {
  %zero = arith.constant dense<0> : tensor<i32>
  %rows = arith.constant dense<1> : tensor<4x2xi32>
  // CHECK: :[[@LINE+1]]:8: error: 'tf.TensorSliceDataset': an element is (tensor<2xi32>), but the op declares {{.*}}3
  %0 = "tf.TensorSliceDataset"(%rows) {output_shapes = [#tf_type.shape<3>]}
      : (tensor<4x2xi32>) -> tensor<!tf_type.variant>
  %1 = "tf.ReduceDataset"(%0, %zero) {f = @keep, Tstate = [i32], Targuments = [], output_types = [i32],
                                      output_shapes = [#tf_type.shape<>]}
      : (tensor<!tf_type.variant>, tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func @resource_subtype() {
  %x = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<?xi32>
  %0 = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<3xi32>>>
  // CHECK: :[[@LINE+2]]:3: error: 'tf.AssignVariableOp': operand 0 is now {{.*}} (variable of tensor<2xi32>),
  // CHECK-SAME: but is declared tensor<!tf_type.resource<tensor<3xi32>>>
  "tf.AssignVariableOp"(%0, %x) : (tensor<!tf_type.resource<tensor<3xi32>>>, tensor<?xi32>) -> ()
  return
}

// -----

func.func @variant_subtype() {
  %rows = arith.constant dense<1> : tensor<4x2xi32>
  %shape = arith.constant dense<-1> : tensor<i32>
  // CHECK: :[[@LINE+2]]:8: error: 'tf.TensorListFromTensor': result 0 is {{.*}} (list of 4 tensor<2xi32>),
  // CHECK-SAME: but is declared tensor<!tf_type.variant<tensor<3xi32>>>
  %0 = "tf.TensorListFromTensor"(%rows, %shape)
      : (tensor<4x2xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<3xi32>>>
  return
}
