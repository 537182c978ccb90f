// A result is printed as a literal: a finite float in the fewest digits of its f32 or f64, and any other as bits.
// RUN: assay run %s --split-input-file | FileCheck %s --match-full-lines --implicit-check-not=dense

// CHECK: dense<[0.1, -0.0, 16777216.0, 1.0e-45, 0x7F800000, 0x7FC00001]> : tensor<6xf32>
// CHECK-NEXT: dense<0.30000000000000004> : tensor<f64>
// CHECK-NEXT: dense<0.33325195> : tensor<f16>
// CHECK-NEXT: dense<(1.0,-2.5)> : tensor<complex<f32>>
func.func @floats() -> (tensor<6xf32>, tensor<f64>, tensor<f16>, tensor<complex<f32>>) {
  %0 = arith.constant dense<[0.1, -0.0, 16777217.0, 0x00000001, 0x7F800000, 0x7FC00001]> : tensor<6xf32>
  %a = arith.constant dense<0.1> : tensor<f64>
  %b = arith.constant dense<0.2> : tensor<f64>
  %1 = "tf.AddV2"(%a, %b) : (tensor<f64>, tensor<f64>) -> tensor<f64>
  %2 = arith.constant dense<0.33333333> : tensor<f16>
  %3 = stablehlo.constant dense<(1.0, -2.5)> : tensor<complex<f32>>
  return %0, %1, %2, %3 : tensor<6xf32>, tensor<f64>, tensor<f16>, tensor<complex<f32>>
}

// -----

// The type is the one that the value has, not the one that is declared.
// CHECK: dense<{{\[\[}}7, 7], [7, 7]]> : tensor<2x2xi4>
// CHECK-NEXT: dense<18446744073709551615> : tensor<ui64>
// CHECK-NEXT: dense<[true, false]> : tensor<2xi1>
// CHECK-NEXT: dense<> : tensor<0x3xi32>
func.func @integers() -> (tensor<2x2xi4>, tensor<ui64>, tensor<2xi1>, tensor<*xi32>) {
  %0 = stablehlo.constant dense<7> : tensor<2x2xi4>
  %1 = stablehlo.constant dense<0xFFFFFFFFFFFFFFFF> : tensor<ui64>
  %2 = stablehlo.constant dense<[1, 0]> : tensor<2xi1>
  %3 = "tf.Const"() {value = dense<> : tensor<0x3xi32>} : () -> tensor<*xi32>
  return %0, %1, %2, %3 : tensor<2x2xi4>, tensor<ui64>, tensor<2xi1>, tensor<*xi32>
}

// -----

// CHECK: dense<["a b", "\0A"]> : tensor<2x!tf_type.string>
// CHECK-NEXT: [dense<1> : tensor<i32>, unit]
func.func @others() -> (tensor<2x!tf_type.string>, tuple<tensor<i32>, !stablehlo.token>) {
  %0 = "tf.Const"() {value = dense<["a b", "\n"]> : tensor<2x!tf_type.string>} : () -> tensor<2x!tf_type.string>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %token = stablehlo.create_token : !stablehlo.token
  %1 = stablehlo.tuple %one, %token : tuple<tensor<i32>, !stablehlo.token>
  return %0, %1 : tensor<2x!tf_type.string>, tuple<tensor<i32>, !stablehlo.token>
}
