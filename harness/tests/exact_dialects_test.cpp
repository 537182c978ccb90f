// What `diff` holds TOSA and wide integers to.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

class ExactDialects : public Workspace {
 protected:
  int diff(const std::string& before, const std::string& after) {
    write("before.mlir", before);
    write("after.mlir", after);
    return assay("diff before.mlir after.mlir");
  }
};

std::string rescale(std::string_view rounding) {
  return concat(R"(!levels = tensor<8x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: !levels) -> !levels {
  %multiplier = arith.constant dense<1500000000> : tensor<1xi32>
  %shift = arith.constant dense<32> : tensor<1xi8>
  %zero = arith.constant dense<0> : tensor<1xi8>
  %0 = tosa.rescale %x, %multiplier, %shift, %zero, %zero {scale32 = true, per_channel = false,
      input_unsigned = false, output_unsigned = false, rounding_mode = )",
                rounding, R"(} : (!levels, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> !levels
  return %0 : !levels
})");
}

// `body` makes %r from %x.
std::string unary(std::string_view type, std::string_view body) {
  return concat("!t = ", type, "\nfunc.func @main(%x: !t) -> !t {\n", body, "\nreturn %r : !t\n}\n");
}

TEST_F(ExactDialects, TosaGetsNoQuantizationNoise) {
  EXPECT_EQ(diff(rescale("SINGLE_ROUND"), rescale("DOUBLE_ROUND")), 1) << out << err;
}

TEST_F(ExactDialects, ADroppedWriteToAVariableIsFound) {
  const auto program = [](std::string_view write) {
    return "tosa.variable @state = dense<1> : tensor<i32>\n" +
           unary("tensor<i32>", concat(write, "\n%r = tosa.identity %x : (!t) -> !t"));
  };
  const std::string writes = program("tosa.variable_write @state, %x : !t");
  EXPECT_EQ(diff(writes, writes), 0) << out << err;
  EXPECT_EQ(diff(writes, program("")), 1) << out << err;
  EXPECT_EQ(diff(program(""), writes), 1) << out << err;
}

TEST_F(ExactDialects, WideIntegersAreTriedBeyond64Bits) {
  const std::string same = unary("i128", "%0 = arith.addi %x, %x : !t\n%r = arith.subi %0, %x : !t");
  const std::string cut = unary("i128", "%0 = arith.trunci %x : !t to i100\n%r = arith.extsi %0 : i100 to !t");
  EXPECT_EQ(diff(same, unary("i128", "%r = arith.andi %x, %x : !t")), 0) << out << err;
  EXPECT_EQ(diff(same, cut), 1) << out << err;
}

}  // namespace
}  // namespace assay
