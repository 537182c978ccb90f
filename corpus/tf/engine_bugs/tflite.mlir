// TensorFlow's kernels get these right and TFLite does not; docs/reference/engine-bugs.md says how.
module attributes {assay.recorded_with = "tensorflow 2.19.1"} {

func.func @constant_minus_transpose(
    %x: tensor<2x2xf32> {assay.input = dense<[[4.0, 8.0], [1.0, 16.0]]> : tensor<2x2xf32>})
    -> (tensor<2x2xf32> {assay.expect = dense<[[-2.0, 1.0], [-6.0, -14.0]]> : tensor<2x2xf32>}) {
  %order = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %two = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.Transpose"(%x, %order) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %1 = "tf.Sub"(%two, %0) : (tensor<f32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

func.func @below_narrow_range(%x: tensor<1xf32> {assay.input = dense<-1.0> : tensor<1xf32>})
    -> (tensor<1xf32> {assay.expect = dense<0.0> : tensor<1xf32>}) {
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x) {min = 0.0 : f32, max = 6.0 : f32, narrow_range = true}
      : (tensor<1xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

func.func @slice_of_dynamic(
    %x: tensor<?x1x1x1xf32> {assay.input = dense<5.0> : tensor<1x1x1x1xf32>},
    %begin: tensor<4xi64> {assay.input = dense<0> : tensor<4xi64>})
    -> (tensor<?x1x1x1xf32> {assay.expect = dense<5.0> : tensor<1x1x1x1xf32>}) {
  %size = "tf.Const"() {value = dense<1> : tensor<4xi64>} : () -> tensor<4xi64>
  %0 = "tf.Slice"(%x, %begin, %size) : (tensor<?x1x1x1xf32>, tensor<4xi64>, tensor<4xi64>) -> tensor<?x1x1x1xf32>
  return %0 : tensor<?x1x1x1xf32>
}

func.func @overlapping_masks(%x: tensor<2x1x1x2xf32> {assay.input = dense<1.0> : tensor<2x1x1x2xf32>})
    -> (tensor<2x1x1x2x1xf32> {assay.expect = dense<1.0> : tensor<2x1x1x2x1xf32>}) {
  %begin = "tf.Const"() {value = dense<[1, -8]> : tensor<2xi64>} : () -> tensor<2xi64>
  %end = "tf.Const"() {value = dense<[-1, 3]> : tensor<2xi64>} : () -> tensor<2xi64>
  %strides = "tf.Const"() {value = dense<1> : tensor<2xi64>} : () -> tensor<2xi64>
  %0 = "tf.StridedSlice"(%x, %begin, %end, %strides) {begin_mask = 2, ellipsis_mask = 1, end_mask = 2,
      new_axis_mask = 3, shrink_axis_mask = 3}
      : (tensor<2x1x1x2xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<2x1x1x2x1xf32>
  return %0 : tensor<2x1x1x2x1xf32>
}

func.func @sum_of_splat(%x: tensor<1x2x2xi1> {assay.input = dense<true> : tensor<1x2x2xi1>})
    -> (tensor<1x1x1xf32> {assay.expect = dense<4.0> : tensor<1x1x1xf32>}) {
  %axes = "tf.Const"() {value = dense<[0, -1, -2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %0 = "tf.OnesLike"(%x) : (tensor<1x2x2xi1>) -> tensor<1x2x2xi1>
  %1 = "tf.Cast"(%0) : (tensor<1x2x2xi1>) -> tensor<1x2x2xf32>
  %2 = "tf.Sum"(%1, %axes) {keep_dims = true} : (tensor<1x2x2xf32>, tensor<3xi32>) -> tensor<1x1x1xf32>
  return %2 : tensor<1x1x1xf32>
}

func.func @dilated_with_own_padding(%x: tensor<1x3x4x1xf32> {assay.input = dense<1.0> : tensor<1x3x4x1xf32>})
    -> (tensor<1x3x2x1xf32> {assay.expect = dense<[[[[2.0], [2.0]], [[4.0], [4.0]], [[2.0], [2.0]]]]> : tensor<1x3x2x1xf32>}) {
  %block = "tf.Const"() {value = dense<2> : tensor<2xi32>} : () -> tensor<2xi32>
  %paddings = "tf.Const"() {value = dense<[[1, 2], [1, 1]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %crops = "tf.Const"() {value = dense<[[0, 1], [0, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %filter = "tf.Const"() {value = dense<1.0> : tensor<2x3x1x1xf32>} : () -> tensor<2x3x1x1xf32>
  %0 = "tf.SpaceToBatchND"(%x, %block, %paddings)
      : (tensor<1x3x4x1xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x3x3x1xf32>
  %1 = "tf.DepthwiseConv2dNative"(%0, %filter) {padding = "VALID", strides = [1, 1, 1, 1]}
      : (tensor<4x3x3x1xf32>, tensor<2x3x1x1xf32>) -> tensor<4x2x1x1xf32>
  %2 = "tf.BatchToSpaceND"(%1, %block, %crops)
      : (tensor<4x2x1x1xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x3x2x1xf32>
  return %2 : tensor<1x3x2x1xf32>
}

func.func @swaps_twice(
    %a: tensor<1xf32> {assay.input = dense<1.0> : tensor<1xf32>},
    %b: tensor<1xf32> {assay.input = dense<2.0> : tensor<1xf32>},
    %start: tensor<i32> {assay.input = dense<0> : tensor<i32>})
    -> (tensor<1xf32> {assay.expect = dense<1.0> : tensor<1xf32>}) {
  %0:3 = "tf.WhileRegion"(%a, %start, %b) ({
  ^bb0(%x: tensor<1xf32>, %i: tensor<i32>, %y: tensor<1xf32>):
    %two = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    %more = "tf.Less"(%i, %two) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tf.Yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: tensor<1xf32>, %i: tensor<i32>, %y: tensor<1xf32>):
    %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %next = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Yield"(%y, %next, %x) : (tensor<1xf32>, tensor<i32>, tensor<1xf32>) -> ()
  }) {is_stateless = true} : (tensor<1xf32>, tensor<i32>, tensor<1xf32>) -> (tensor<1xf32>, tensor<i32>, tensor<1xf32>)
  return %0#0 : tensor<1xf32>
}

func.func @relu_of_einsum(
    %x: tensor<2x1xf32> {assay.input = dense<1.0> : tensor<2x1xf32>},
    %w: tensor<2x2xf32> {assay.input = dense<[[-1.0, 1.0], [-1.0, 1.0]]> : tensor<2x2xf32>})
    -> (tensor<2x1xf32> {assay.expect = dense<[[0.0], [2.0]]> : tensor<2x1xf32>}) {
  %0 = "tf.Einsum"(%x, %w) {equation = "ab,az->zb"} : (tensor<2x1xf32>, tensor<2x2xf32>) -> tensor<2x1xf32>
  %1 = "tf.Relu"(%0) : (tensor<2x1xf32>) -> tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}

}
