// RUN: not assay run %s --entry loop --max-steps 1000 2>&1 | FileCheck %s --check-prefix=STEPS
// RUN: not assay run %s --entry loop --timeout 0.01 2>&1 | FileCheck %s --check-prefix=TIME
// RUN: not assay run %s --entry recursion 2>&1 | FileCheck %s --check-prefix=DEPTH
// RUN: not assay run %s --entry huge 2>&1 | FileCheck %s --check-prefix=BYTES
// RUN: not assay print %s --max-nesting 2 2>&1 | FileCheck %s --check-prefix=NESTING

// STEPS: limits.mlir:{{[0-9]+:[0-9]+}}: error: {{.*}}the run exceeds the limit of 1000 steps (--max-steps)
// STEPS-NEXT: note: in @loop
// TIME: limits.mlir:{{[0-9]+:[0-9]+}}: error: {{.*}}the run exceeds the limit of 0.01 seconds (--timeout)
func.func @loop() {
  // NESTING: limits.mlir:[[@LINE+1]]:23: error: the text nests deeper than the limit of 2 (--max-nesting)
  "tf.WhileRegion"() ({
    %true = arith.constant dense<true> : tensor<i1>
    "tf.Yield"(%true) : (tensor<i1>) -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) {is_stateless = true} : () -> ()
  return
}

// Of the 10,000 frames, 16 are shown.
func.func @recursion() {
  // DEPTH: limits.mlir:[[@LINE+4]]:3: error: 'func.call': calls nest deeper than the limit of 10000 (--max-call-depth)
  // DEPTH-NEXT: note: in @recursion
  // DEPTH-COUNT-15: note: called from @recursion
  // DEPTH-NEXT: note: and 9984 more calls
  call @recursion() : () -> ()
  return
}

func.func @huge() {
  %shape = arith.constant dense<1000000> : tensor<2xi32>
  %one = arith.constant dense<1.0> : tensor<f32>
  // BYTES: limits.mlir:[[@LINE+1]]:8: error: 'tf.Fill': {{.*}} (--max-tensor-bytes)
  %0 = "tf.Fill"(%shape, %one) : (tensor<2xi32>, tensor<f32>) -> tensor<?x?xf32>
  return
}
