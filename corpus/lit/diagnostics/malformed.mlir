// Lines count from the top of the file, whichever module they are in.
// RUN: not assay run %s --split-input-file 2>&1 | FileCheck %s --implicit-check-not=error:

func.func @undefined() -> tensor<i32> {
  // CHECK: malformed.mlir:[[@LINE+1]]:10: error: use of undeclared SSA value name
  return %x : tensor<i32>
}

// -----

// CHECK: malformed.mlir:[[@LINE+1]]:{{[0-9]+}}: error: expected '>'
func.func @unclosed(%x: tensor<2xi32) {
  return
}

// -----

func.func @short() -> tensor<3xi32> {
  // CHECK: malformed.mlir:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}[2]{{.*}}[3]
  %0 = arith.constant dense<[1, 2]> : tensor<3xi32>
  return %0 : tensor<3xi32>
}

// -----

func.func @unended() {
  // CHECK: malformed.mlir:[[@LINE+1]]:3: error: 'tf.NoOp': {{.*}}a terminator is missing
  "tf.NoOp"() : () -> ()
}

// -----

// CHECK: malformed.mlir: error: the program has no function with a body
func.func private @declared()
