// The functions that print one number or mark.
// The expected lines are what MLIR 22.1.8's compiled code prints. With --tool for both tools, they are held to it again.
// RUN: %if mlir-runner %{ mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries --test-lower-to-llvm \
// RUN:   | mlir-runner -e main --entry-point-result=void --shared-libs=%mlir_runner_utils,%mlir_c_runner_utils %} \
// RUN:   %else %{ assay run %s %} | FileCheck %s --match-full-lines --strict-whitespace

func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printF64(f64)
func.func private @printComma()
func.func private @printNewline()

func.func @main() {
  %word = arith.constant -2 : i64
  %real = arith.constant 1.0e-300 : f64
  call @printI64(%word) : (i64) -> ()
  call @printComma() : () -> ()
  call @printU64(%word) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF64(%real) : (f64) -> ()
  call @printNewline() : () -> ()
  return
}

// CHECK:-2, 18446744073709551614, 1e-300
