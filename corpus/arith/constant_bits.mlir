// A scalar constant has the bits that it spells, even those of a signalling NaN.
func.func @main() -> (i16 {assay.expect = 0x7C01 : i16}, i16 {assay.expect = 0xFF81 : i16}, i32 {assay.expect = 0x7F800001 : i32})
    attributes {assay.derived = "a bitcast keeps the bits"} {
  %half = arith.constant 0x7C01 : f16
  %brain = arith.constant 0xFF81 : bf16
  %single = arith.constant 0x7F800001 : f32
  %0 = arith.bitcast %half : f16 to i16
  %1 = arith.bitcast %brain : bf16 to i16
  %2 = arith.bitcast %single : f32 to i32
  return %0, %1, %2 : i16, i16, i32
}
