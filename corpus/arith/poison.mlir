// Poison is marked as unspecified, and the mark follows what depends on it.
// RUN: assay run %s --entry defined 2>&1 | FileCheck %s --check-prefix=DEFINED --implicit-check-not=unspecified
// RUN: assay run %s --entry poison 2>&1 | FileCheck %s --check-prefix=POISON
// RUN: not assay run %s --entry branch 2>&1 | FileCheck %s --check-prefix=BRANCH

// DEFINED: -128
// DEFINED: -2
// DEFINED: 127
func.func @defined() -> (i8, i8, i8) {
  %one = arith.constant 1 : i8
  %largest = arith.constant 127 : i8
  %false = arith.constant false
  %0 = arith.addi %largest, %one overflow<nuw> : i8
  %1 = arith.shli %largest, %one overflow<nuw> : i8
  %shifted = arith.shli %one, %largest : i8
  %2 = arith.select %false, %shifted, %largest : i8
  return %0, %1, %2 : i8, i8, i8
}

// POISON-COUNT-10: is unspecified
func.func @poison() -> (i8, i8, i8, i8, i8, i4, i8, f32, i8, tensor<2xi8>) {
  %one = arith.constant 1 : i8
  %eight = arith.constant 8 : i8
  %largest = arith.constant 127 : i8
  %huge = arith.constant 3.0e38 : f32
  %0 = arith.addi %largest, %one overflow<nsw> : i8
  %1 = arith.subi %one, %eight overflow<nuw> : i8
  %2 = arith.shli %one, %eight : i8
  %3 = arith.shrui %largest, %one exact : i8
  %4 = arith.divsi %largest, %eight exact : i8
  %5 = arith.trunci %eight overflow<nsw> : i8 to i4
  %6 = arith.fptosi %huge : f32 to i8
  %7 = arith.addf %huge, %huge fastmath<ninf> : f32
  %condition = arith.cmpi eq, %0, %one : i8
  %8 = arith.select %condition, %one, %eight : i8
  %9 = tensor.empty() : tensor<2xi8>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : i8, i8, i8, i8, i8, i4, i8, f32, i8, tensor<2xi8>
}

// BRANCH: error: 'cf.cond_br': undefined behaviour: the condition of a branch or a loop is poison
func.func @branch() {
  %true = arith.constant true
  %0 = arith.shli %true, %true : i1
  cf.cond_br %0, ^done, ^done
^done:
  return
}
