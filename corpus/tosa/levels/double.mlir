// TOSA is exact to the level, so `diff` allows no quantization noise.
// RUN: not assay diff %s %S/single.mlir | FileCheck %s

// CHECK: @main: wrong value
!levels = tensor<8x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: !levels) -> !levels {
  %multiplier = arith.constant dense<1500000000> : tensor<1xi32>
  %shift = arith.constant dense<32> : tensor<1xi8>
  %zero = arith.constant dense<0> : tensor<1xi8>
  %0 = tosa.rescale %x, %multiplier, %shift, %zero, %zero {scale32 = true, rounding_mode = DOUBLE_ROUND,
      per_channel = false, input_unsigned = false, output_unsigned = false}
      : (!levels, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> !levels
  return %0 : !levels
}
