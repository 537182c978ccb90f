// MLIR's way to machine code makes these wrong; docs/reference/engine-bugs.md says how.

func.func @switch_on_wide_index(
    %i: index {assay.input = dense<4294967297> : tensor<i64>})
    -> (i32 {assay.expect = dense<0> : tensor<i32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = scf.index_switch %i -> i32
  case 1 {
    %one = arith.constant 1 : i32
    scf.yield %one : i32
  }
  default {
    %zero = arith.constant 0 : i32
    scf.yield %zero : i32
  }
  return %0 : i32
}

// -----

func.func @booleans_in_memory(
    %x: vector<2xi1> {assay.input = dense<true> : tensor<2xi1>},
    %m: memref<2xi1> {assay.input = dense<false> : tensor<2xi1>})
    -> (memref<2xi1> {assay.expect = dense<true> : tensor<2xi1>})
    attributes {assay.derived = "the op's definition"} {
  %zero = arith.constant 0 : index
  vector.transfer_write %x, %m[%zero] {in_bounds = [true]} : vector<2xi1>, memref<2xi1>
  return %m : memref<2xi1>
}

// -----

func.func @clamp_inside(
    %x: f32 {assay.input = dense<0.0> : tensor<f32>},
    %low: f32 {assay.input = dense<-1.0> : tensor<f32>},
    %high: f32 {assay.input = dense<1.5> : tensor<f32>})
    -> (f32 {assay.expect = dense<0.0> : tensor<f32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = math.clampf %x to [%low, %high] : f32
  return %0 : f32
}

// -----

func.func @expm1_of_minus_zero(
    %x: f32 {assay.input = dense<-0.0> : tensor<f32>})
    -> (f32 {assay.expect = dense<-0.0> : tensor<f32>})
    attributes {assay.derived = "the op's definition", assay.signed_zeros} {
  %0 = math.expm1 %x : f32
  return %0 : f32
}

// -----

func.func @fused_product(
    %a: vector<1xf32> {assay.input = dense<0x3F800001> : tensor<1xf32>},
    %b: vector<1xf32> {assay.input = dense<0x3F7FFFFE> : tensor<1xf32>},
    %c: vector<1xf32> {assay.input = dense<-1.0> : tensor<1xf32>})
    -> (vector<1xf32> {assay.expect = dense<0xA8800000> : tensor<1xf32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = vector.fma %a, %b, %c : vector<1xf32>
  return %0 : vector<1xf32>
}

// -----

func.func @gather_under_mask(
    %m: memref<2xi32> {assay.input = dense<1> : tensor<2xi32>},
    %own: vector<2xi1> {assay.input = dense<[true, false]> : tensor<2xi1>},
    %outer: vector<2xi1> {assay.input = dense<true> : tensor<2xi1>})
    -> (vector<2xi32> {assay.expect = dense<[1, 7]> : tensor<2xi32>})
    attributes {assay.derived = "the op's definition"} {
  %zero = arith.constant 0 : index
  %lanes = arith.constant dense<[0, 1]> : vector<2xi32>
  %through = arith.constant dense<7> : vector<2xi32>
  %0 = vector.mask %outer {
    vector.gather %m[%zero] [%lanes], %own, %through : memref<2xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  } : vector<2xi1> -> vector<2xi32>
  return %0 : vector<2xi32>
}

// -----

func.func @wide_floor(
    %x: i64 {assay.input = dense<-7> : tensor<i64>},
    %y: i64 {assay.input = dense<2> : tensor<i64>})
    -> (i64 {assay.expect = dense<-1> : tensor<i64>})
    attributes {assay.derived = "the op's definition"} {
  %half = arith.constant 64 : i128
  %a = arith.extsi %x : i64 to i128
  %b = arith.extsi %y : i64 to i128
  %0 = arith.floordivsi %a, %b : i128
  %1 = arith.shrsi %0, %half : i128
  %2 = arith.trunci %1 : i128 to i64
  return %2 : i64
}

// -----

func.func @ceiling_of_least(
    %x: index {assay.input = dense<-9223372036854775808> : tensor<i64>},
    %y: index {assay.input = dense<2> : tensor<i64>})
    -> (index {assay.expect = dense<-4611686018427387904> : tensor<i64>})
    attributes {assay.derived = "the op's definition"} {
  %0 = index.ceildivs %x, %y
  return %0 : index
}

// -----

func.func @greatest_of_minus_infinity(
    %x: tensor<2xf32> {assay.input = dense<0xFF800000> : tensor<2xf32>})
    -> (tensor<1xf32> {assay.expect = dense<0xFF800000> : tensor<1xf32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

func.func @position_past_nan(
    %x: tensor<2xf32> {assay.input = dense<[0x7FC00000, 0xFF800000]> : tensor<2xf32>})
    -> (tensor<i32> {assay.expect = dense<1> : tensor<i32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = tosa.argmax %x {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

func.func @pool_of_minus_infinity(
    %x: tensor<1x1x1x1xf32> {assay.input = dense<0xFF800000> : tensor<1x1x1x1xf32>})
    -> (tensor<1x1x1x1xf32> {assay.expect = dense<0xFF800000> : tensor<1x1x1x1xf32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}

// -----

func.func @resize_past_edge(
    %x: tensor<1x1x2x1xi8> {assay.input = dense<[[[[10], [20]]]]> : tensor<1x1x2x1xi8>})
    -> (tensor<1x1x3x1xi32> {assay.expect = dense<[[[[40], [50], [70]]]]> : tensor<1x1x3x1xi32>})
    attributes {assay.derived = "the op's definition"} {
  %scale = tosa.const_shape {values = dense<[1, 1, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x3x1xi32>
  return %0 : tensor<1x1x3x1xi32>
}

// -----

func.func @inserted_zeros_meet_infinity(
    %x: tensor<1x1x1x1xf32> {assay.input = dense<0x7F800000> : tensor<1x1x1x1xf32>},
    %w: tensor<1x1x1x1xf32> {assay.input = dense<1.0> : tensor<1x1x1x1xf32>})
    -> (tensor<1x1x2x1xf32> {assay.expect = dense<[[[[0x7F800000], [0.0]]]]> : tensor<1x1x2x1xf32>})
    attributes {assay.derived = "the op's definition"} {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.transpose_conv2d %x, %w, %zero, %zero, %zero
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 2>}
      : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x2x1xf32>
  return %0 : tensor<1x1x2x1xf32>
}

// -----

func.func @nan_times_zero(
    %x: tensor<1xf32> {assay.input = dense<0x7FC00000> : tensor<1xf32>})
    -> (tensor<1xf32> {assay.expect = dense<0x7FC00000> : tensor<1xf32>})
    attributes {assay.derived = "the op's definition"} {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %zero, %shift : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

func.func @reduction_over_no_axis(
    %x: vector<2xi32> {assay.input = dense<[1, 2]> : tensor<2xi32>},
    %sum: vector<2xi32> {assay.input = dense<10> : tensor<2xi32>})
    -> (vector<2xi32> {assay.expect = dense<[11, 12]> : tensor<2xi32>})
    attributes {assay.derived = "the op's definition"} {
  %0 = vector.multi_reduction <add>, %x, %sum [] : vector<2xi32> to vector<2xi32>
  return %0 : vector<2xi32>
}

// -----

func.func @angle_of_zeros()
    -> (f32 {assay.expect = dense<0.0> : tensor<f32>})
    attributes {assay.derived = "the op's definition"} {
  %zero = arith.constant 0.0 : f32
  %0 = math.atan2 %zero, %zero : f32
  return %0 : f32
}
