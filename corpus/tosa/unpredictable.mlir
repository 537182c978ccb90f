// An element whose arithmetic breaks a REQUIRE of the specification is poison.
// RUN: assay run %s --entry poison 2>&1 | FileCheck %s --check-prefix=POISON
// RUN: assay run %s --entry steered 2>&1 | FileCheck %s --check-prefix=STEERED

// POISON-COUNT-9: is unspecified
func.func @poison() -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xf32>,
                        tensor<2xi8>, tensor<2x1xi32>, tensor<2xi8>) {
  %x = arith.constant dense<[-2147483648, 1]> : tensor<2xi32>
  %floats = arith.constant dense<[0x7FC00000, 2.0]> : tensor<2xf32>
  %bases = arith.constant dense<[-2.0, 2.0]> : tensor<2xf32>
  %rows = arith.constant dense<[[2147483647, 1, -5], [1, 2, 3]]> : tensor<2x3xi32>
  %one = arith.constant dense<1> : tensor<1xi8>
  %zero = arith.constant dense<0> : tensor<1xi32>
  %byte = arith.constant dense<0> : tensor<1xi8>
  %multiplier = arith.constant dense<1073741824> : tensor<1xi32>
  %shift = arith.constant dense<30> : tensor<1xi8>
  %0 = tosa.add %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  %2 = tosa.negate %x, %zero, %zero : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %3 = tosa.mul %x, %x, %one : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  %4 = tosa.logical_left_shift %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %5 = tosa.pow %bases, %bases : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %6 = tosa.cast %floats : (tensor<2xf32>) -> tensor<2xi8>
  %7 = tosa.reduce_sum %rows {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
  %8 = tosa.rescale %x, %multiplier, %shift, %zero, %byte {scale32 = true, rounding_mode = SINGLE_ROUND,
      per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>,
      tensor<2xi32>, tensor<2xf32>, tensor<2xi8>, tensor<2x1xi32>, tensor<2xi8>
}

// A variable that only the branch not taken writes is open too.
// STEERED: unspecified
tosa.variable @state = dense<1> : tensor<i32>
func.func @steered() -> tensor<i32> {
  %empty = tensor.empty() : tensor<i1>
  %open = tensor.extract %empty[] : tensor<i1>
  %two = arith.constant dense<2> : tensor<i32>
  scf.if %open {
    tosa.variable_write @state, %two : tensor<i32>
  }
  %0 = tosa.variable_read @state : tensor<i32>
  return %0 : tensor<i32>
}
