!variable = tensor<!tf_type.resource<tensor<i32>>>

module attributes {tf_saved_model.semantics, assay.derived = "arguments bound to one global alias, and it starts at its value"} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<i32>, value = dense<3> : tensor<i32>} : () -> ()

  func.func @aliases(%a: !variable {tf_saved_model.bound_input = @v},
                     %x: tensor<i32> {assay.input = dense<10> : tensor<i32>},
                     %b: !variable {tf_saved_model.bound_input = @v})
      -> (tensor<i32> {assay.expect = dense<13> : tensor<i32>}) {
    "tf.AssignAddVariableOp"(%a, %x) : (!variable, tensor<i32>) -> ()
    %0 = "tf.ReadVariableOp"(%b) : (!variable) -> tensor<i32>
    return %0 : tensor<i32>
  }

  func.func @starts_afresh(%a: !variable {tf_saved_model.bound_input = @v})
      -> (tensor<i32> {assay.expect = dense<3> : tensor<i32>}) {
    %0 = "tf.ReadVariableOp"(%a) : (!variable) -> tensor<i32>
    return %0 : tensor<i32>
  }
}

// -----

!variable = tensor<!tf_type.resource<tensor<i32>>>

module attributes {tf_saved_model.semantics, assay.derived = "tf-localize-var-handles reaches a bound global by its name"} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<i32>, value = dense<3> : tensor<i32>} : () -> ()

  func.func @shares_its_name(%a: !variable {tf_saved_model.bound_input = @v})
      -> (tensor<i32> {assay.expect = dense<3> : tensor<i32>}) {
    %v = "tf.VarHandleOp"() {container = "", shared_name = "v"} : () -> !variable
    %0 = "tf.ReadVariableOp"(%v) : (!variable) -> tensor<i32>
    return %0 : tensor<i32>
  }
}

// -----

!variable = tensor<!tf_type.resource<tensor<i32>>>

module attributes {tf_saved_model.semantics, assay.derived = "the variable is restored to 5 first, and then doubled"} {
  "tf_saved_model.session_initializer"() {initializers = [@double, @restore]} : () -> ()
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<i32>} : () -> ()

  func.func @double(%a: !variable {tf_saved_model.bound_input = @v})
      attributes {tf_saved_model.initializer_type = "init_op"} {
    %0 = "tf.ReadVariableOp"(%a) : (!variable) -> tensor<i32>
    "tf.AssignAddVariableOp"(%a, %0) : (!variable, tensor<i32>) -> ()
    return
  }

  func.func @restore(%a: !variable {tf_saved_model.bound_input = @v})
      attributes {tf_saved_model.initializer_type = "restore_op"} {
    %0 = "tf.Const"() {value = dense<5> : tensor<i32>} : () -> tensor<i32>
    "tf.AssignVariableOp"(%a, %0) : (!variable, tensor<i32>) -> ()
    return
  }

  func.func @initialized(%a: !variable {tf_saved_model.bound_input = @v})
      -> (tensor<i32> {assay.expect = dense<10> : tensor<i32>}) {
    %0 = "tf.ReadVariableOp"(%a) : (!variable) -> tensor<i32>
    return %0 : tensor<i32>
  }
}
