// The passes of mlir-opt that are named make these wrong, though no machine code shows it; docs/reference/engine-bugs.md says how.

// Pass: --canonicalize
func.func @merged_promises(
    %x: i8 {assay.input = dense<-100> : tensor<i8>})
    -> (i8 {assay.expect = dense<100> : tensor<i8>})
    attributes {assay.derived = "the op's definition"} {
  %hundred = arith.constant 100 : i8
  %0 = arith.addi %x, %hundred overflow<nsw> : i8
  %1 = arith.addi %0, %hundred overflow<nsw> : i8
  return %1 : i8
}

// -----

// Pass: --affine-parallelize
func.func @race_in_else(
    %m: memref<4xi32> {assay.input = dense<0> : tensor<4xi32>})
    -> (memref<4xi32> {assay.expect = dense<[2, 0, 0, 0]> : tensor<4xi32>})
    attributes {assay.derived = "the op's definition"} {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 2 {
    affine.if affine_set<(d0) : (-d0 - 1 >= 0)>(%i) {
    } else {
      %0 = affine.load %m[0] : memref<4xi32>
      %1 = arith.addi %0, %one : i32
      affine.store %1, %m[0] : memref<4xi32>
    }
  }
  return %m : memref<4xi32>
}

// -----

// Pass: --test-linalg-data-layout-propagation
func.func @padding_in_sum(
    %x: tensor<2xi32> {assay.input = dense<[1, 2]> : tensor<2xi32>},
    %sum: tensor<i32> {assay.input = dense<0> : tensor<i32>})
    -> (tensor<i32> {assay.expect = dense<1> : tensor<i32>})
    attributes {assay.derived = "the op's definition"} {
  %first = tensor.extract_slice %x[0] [1] [1] : tensor<2xi32> to tensor<1xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%first : tensor<1xi32>) outs(%sum : tensor<i32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    linalg.yield %c : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

// Pass: --convert-vector-to-scf
func.func @transposed_mask(
    %m: memref<3x1x1xi32> {assay.input = dense<[[[1]], [[2]], [[3]]]> : tensor<3x1x1xi32>},
    %mask: vector<3x1xi1> {assay.input = dense<[[true], [false], [true]]> : tensor<3x1xi1>})
    -> (vector<1x3xi32> {assay.expect = dense<[[1, 7, 3]]> : tensor<1x3xi32>})
    attributes {assay.derived = "the op's definition"} {
  %zero = arith.constant 0 : index
  %padding = arith.constant 7 : i32
  %0 = vector.transfer_read %m[%zero, %zero, %zero], %padding, %mask {permutation_map = affine_map<(i, j, k) -> (j, i)>}
      : memref<3x1x1xi32>, vector<1x3xi32>
  return %0 : vector<1x3xi32>
}

// -----

// Pass: --test-vector-unrolling-patterns
func.func @unrolled_store(
    %x: vector<1x4x2xi32> {assay.input = dense<[[[1, 2], [3, 4], [5, 6], [7, 8]]]> : tensor<1x4x2xi32>},
    %m: memref<1x1x4x2xi32> {assay.input = dense<0> : tensor<1x1x4x2xi32>})
    -> (memref<1x1x4x2xi32> {assay.expect = dense<[[[[1, 2], [3, 4], [5, 6], [7, 8]]]]> : tensor<1x1x4x2xi32>})
    attributes {assay.derived = "the op's definition"} {
  %zero = arith.constant 0 : index
  vector.store %x, %m[%zero, %zero, %zero, %zero] : memref<1x1x4x2xi32>, vector<1x4x2xi32>
  return %m : memref<1x1x4x2xi32>
}

// -----

// Pass: --test-arith-emulate-wide-int='function-prefix=wide widest-int-supported=32'
func.func @wide_shift_by_zero(
    %x: i32 {assay.input = dense<3> : tensor<i32>},
    %by: i32 {assay.input = dense<0> : tensor<i32>})
    -> (i32 {assay.expect = dense<0> : tensor<i32>})
    attributes {assay.derived = "the op's definition"} {
  %half = arith.constant 32 : i64
  %a = arith.extsi %x : i32 to i64
  %b = arith.extsi %by : i32 to i64
  %0 = arith.shli %a, %b : i64
  %1 = arith.shrui %0, %half : i64
  %2 = arith.trunci %1 : i64 to i32
  return %2 : i32
}
