// RUN: not assay run %s --entry f --input 'dense<1> : tensor<2xi32>' --input 'dense<1> : tensor<2xi32>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MANY
// RUN: not assay run %s --entry f --input 'dense<1> : tensor<3xi32>' 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: not assay run %s --entry f --input 'dense<1> : tensor<2xi64>' 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not assay run %s --entry f --input '1, 2' 2>&1 | FileCheck %s --check-prefix=LITERAL
// RUN: not assay run %s --entry f --input %t.npy 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not assay run %s --entry f --input %s 2>&1 | FileCheck %s --check-prefix=FORMAT
// RUN: not assay run %s 2>&1 | FileCheck %s --check-prefix=ENTRY

// LITERAL: error: the input "1, 2" is neither a file nor an MLIR literal
// ABSENT: .npy: error: cannot read: No such file or directory
// FORMAT: inputs.mlir: error: not a .npy file
// ENTRY: inputs.mlir: error: the program has no function @main; choose one with --entry. It has @f, @g
// MANY: inputs.mlir:[[@LINE+3]]:1: error: @f takes 1 input, got 2
// SHAPE: inputs.mlir:[[@LINE+2]]:1: error: input 0 is tensor<3xi32>, but @f takes tensor<2xi32>
// TYPE: inputs.mlir:[[@LINE+1]]:1: error: input 0 is tensor<2xi64>, but @f takes tensor<2xi32>
func.func @f(%x: tensor<2xi32>) {
  return
}

func.func @g() {
  return
}
