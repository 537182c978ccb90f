// vector.print.
// The expected lines are what MLIR 22.1.8's compiled code prints. With --tool for both tools, they are held to it again.
// RUN: %if mlir-runner %{ mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries --test-lower-to-llvm \
// RUN:   | mlir-runner -e main --entry-point-result=void --shared-libs=%mlir_runner_utils,%mlir_c_runner_utils %} \
// RUN:   %else %{ assay run %s %} | FileCheck %s --match-full-lines --strict-whitespace

func.func @main() {
  %specials = arith.constant dense<[0x7FC00000, 0xFFC00000, 0xFF800000, -0.0, 1.0e10, 1234567.0, 0.00001]> : vector<7xf32>
  vector.print %specials : vector<7xf32>
  %bits = arith.constant dense<[[true, false], [true, true]]> : vector<2x2xi1>
  vector.print %bits : vector<2x2xi1>
  %nibble = arith.constant dense<-3> : vector<i4>
  vector.print %nibble : vector<i4>
  %bytes = arith.constant dense<[200, 1]> : vector<2xui8>
  vector.print %bytes : vector<2xui8>
  %halves = arith.constant dense<[0.1, 65504.0]> : vector<2xf16>
  vector.print %halves : vector<2xf16>
  %brain = arith.constant 0.1 : bf16
  vector.print %brain : bf16
  %index = arith.constant -1 : index
  vector.print %index : index punctuation <comma>
  vector.print punctuation <open>
  vector.print str "text"
  vector.print %nibble : vector<i4> punctuation <no_punctuation>
  vector.print punctuation <close>
  vector.print punctuation <newline>
  return
}

// CHECK:( nan, -nan, -inf, -0, 1e+10, 1.23457e+06, 1e-05 )
// CHECK-NEXT:( ( 1, 0 ), ( 1, 1 ) )
// CHECK-NEXT:( -3 )
// CHECK-NEXT:( 200, 1 )
// CHECK-NEXT:( 0.0999756, 65504 )
// CHECK-NEXT:0.100098
// CHECK-NEXT:18446744073709551615, ( text( -3 ) )
