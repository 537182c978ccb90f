// A table with use_node_name_sharing and no shared name is shared by its node's name. So it is in TensorFlow, when two
// functions make a MutableHashTableV2 of one name.
func.func @main() -> (tensor<i32> {assay.expect = dense<7> : tensor<i32>}, tensor<i32> {assay.expect = dense<7> : tensor<i32>},
                      tensor<i32> {assay.expect = dense<1> : tensor<i32>}, tensor<i32> {assay.expect = dense<1> : tensor<i32>})
    attributes {assay.derived = "only the tables that share by the name 'table' have the entry"} {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %seven = "tf.Const"() {value = dense<7> : tensor<i32>} : () -> tensor<i32>
  %table = "tf.MutableHashTableV2"() {shared_name = "", use_node_name_sharing = true, key_dtype = i32, value_dtype = i32} : () -> tensor<!tf_type.resource> loc("table")
  "tf.LookupTableInsertV2"(%table, %one, %seven) : (tensor<!tf_type.resource>, tensor<i32>, tensor<i32>) -> ()
  %imported = "tf.MutableHashTableV2"() <{shared_name = "", use_node_name_sharing = true, key_dtype = i32, value_dtype = i32}> : () -> tensor<!tf_type.resource> loc(fused["MutableHashTableV2:", "table@get"])
  %named = "tf.MutableHashTableV2"() {shared_name = "table", key_dtype = i32, value_dtype = i32} : () -> tensor<!tf_type.resource>
  %other = "tf.MutableHashTableV2"() {use_node_name_sharing = true, key_dtype = i32, value_dtype = i32} : () -> tensor<!tf_type.resource> loc("other")
  %private = "tf.MutableHashTableV2"() {key_dtype = i32, value_dtype = i32} : () -> tensor<!tf_type.resource> loc("table")
  %0 = "tf.LookupTableFindV2"(%imported, %one, %one) : (tensor<!tf_type.resource>, tensor<i32>, tensor<i32>) -> tensor<i32>
  %1 = "tf.LookupTableFindV2"(%named, %one, %one) : (tensor<!tf_type.resource>, tensor<i32>, tensor<i32>) -> tensor<i32>
  %2 = "tf.LookupTableFindV2"(%other, %one, %one) : (tensor<!tf_type.resource>, tensor<i32>, tensor<i32>) -> tensor<i32>
  %3 = "tf.LookupTableFindV2"(%private, %one, %one) : (tensor<!tf_type.resource>, tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0, %1, %2, %3 : tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>
}
