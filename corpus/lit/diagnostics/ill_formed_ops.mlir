// RUN: assay run %s --split-input-file --verify-diagnostics

func.func @too_few_operands(%x: tensor<f32>) {
  // expected-error@+1 {{'tf.AddV2': takes 2 operands, got 1}}
  %0 = "tf.AddV2"(%x) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @too_many_operands(%x: tensor<f32>) {
  // expected-error@+1 {{'tf.Neg': takes 1 operand, got 2}}
  %0 = "tf.Neg"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @too_many_results(%x: tensor<f32>) {
  // expected-error@+1 {{'tf.Identity': gives 1 result, but is declared with 2}}
  %0:2 = "tf.Identity"(%x) : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @wrong_element_type(%x: tensor<i1>) {
  // expected-error@+1 {{'tf.Sqrt': does not take elements of type i1}}
  %0 = "tf.Sqrt"(%x) : (tensor<i1>) -> tensor<i1>
  return
}

// -----

func.func @missing_attribute() {
  // expected-error@+1 {{'tf.Const': the attribute 'value' is missing}}
  %0 = "tf.Const"() : () -> tensor<f32>
  return
}

// -----

func.func @mistyped_attribute(%x: tensor<f32>) {
  // expected-error-re@+1 {{'tf.Pack': the attribute 'axis' must be {{.*}}, got "first"}}
  %0 = "tf.Pack"(%x) {axis = "first"} : (tensor<f32>) -> tensor<1xf32>
  return
}

// -----

func.func @unknown_attribute(%x: tensor<f32>) {
  // expected-error@+1 {{'tf.Neg': the attribute 'saturate' is not supported}}
  %0 = "tf.Neg"(%x) {saturate = true} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @missing_callee() {
  // expected-error@+1 {{the module has no function @absent}}
  call @absent() : () -> ()
  return
}

// -----

func.func @wrong_element_type(%x: tensor<i32>) {
  // expected-error@+1 {{'chlo.square': does not take elements of type i32}}
  %0 = "chlo.square"(%x) : (tensor<i32>) -> tensor<i32>
  return
}
