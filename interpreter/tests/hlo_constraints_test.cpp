// The corpus holds only programs that run. These must be refused, each with the right kind of error.
#include <gtest/gtest.h>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

// Runs ops on arguments of zeros. %open has 2 elements.
Error errorOf(const std::string& ops) {
  const std::string text =
      "func.func @main(%s: tensor<f32>, %v: tensor<3xf32>, %m: tensor<2x3xf32>, %x: tensor<1x4x2xf32>, %i: tensor<i32>,"
      "    %open: tensor<?xf32>, %q: tensor<2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {\n" +
      ops + "\nreturn\n}";
  const ir::Module module = ir::load({"test.mlir", text});
  const ir::Function entry = module.functions()[0];
  Tensors inputs;
  for (const Type* type : entry.argumentTypes()) {
    inputs.emplace_back(type->element, isStatic(type->shape) ? *type->shape : Shape{2});
  }
  try {
    Program(builtinOps()).run(entry, inputs, {});
  } catch (const Error& error) {
    return error;
  }
  return {ErrorKind::internal, "it ran"};
}

void expectRefusal(ErrorKind kind, const std::string& reason, const std::string& ops) {
  const Error error = errorOf(ops);
  EXPECT_EQ(error.kind, kind) << ops << "\n" << error.message;
  EXPECT_NE(error.message.find(reason), std::string::npos) << ops << "\n" << error.message;
}

void expectInvalid(const std::string& reason, const std::string& op) {
  expectRefusal(ErrorKind::invalid, reason, "%0 = " + op);
}

TEST(HloConstraints, OperandsMustFitEachOther) {
  expectInvalid("one shape", "stablehlo.add %v, %m : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>");
  expectInvalid("one element type", "mhlo.add %s, %i : (tensor<f32>, tensor<i32>) -> tensor<f32>");
  expectInvalid("contracted axes", "stablehlo.dot %m, %m : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>");
  expectInvalid("per axis", "stablehlo.negate %q : tensor<2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>");
}

TEST(HloConstraints, AttributesMustFitTheOperands) {
  expectInvalid("repeated", "stablehlo.transpose %m, dims = [0, 0] : (tensor<2x3xf32>) -> tensor<2x2xf32>");
  expectInvalid("does not lie", "stablehlo.slice %v [1:4] : (tensor<3xf32>) -> tensor<3xf32>");
  expectInvalid("does not suit", "stablehlo.compare LT, %s, %s, SIGNED : (tensor<f32>, tensor<f32>) -> tensor<i1>");
  expectInvalid("lacks the dimension f", R"(stablehlo.convolution(%x, %x)
      dim_numbers = [b, 0, b]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1, feature_group_count = 1}
      : (tensor<1x4x2xf32>, tensor<1x4x2xf32>) -> tensor<1x4x2xf32>)");
  expectInvalid("add up", R"("stablehlo.gather"(%m, %i) {slice_sizes = array<i64: 1, 3>,
      dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0], index_vector_dim = 0>}
      : (tensor<2x3xf32>, tensor<i32>) -> tensor<3xf32>)");
}

TEST(HloConstraints, AResultTypeThatIsRuledOutIsIllFormed) {
  expectInvalid("declared as",
                "stablehlo.concatenate %v, %v, dim = 0 : (tensor<3xf32>, tensor<3xf32>) -> tensor<5xf32>");
  expectInvalid("declared as", "stablehlo.abs %v : (tensor<3xf32>) -> tensor<3xf64>");
  expectRefusal(ErrorKind::invalid, "cannot reshape", R"(
      %0 = stablehlo.constant dense<4> : tensor<1xi32>
      %1 = stablehlo.dynamic_reshape %v, %0 : (tensor<3xf32>, tensor<1xi32>) -> tensor<?xf32>)");
}

TEST(HloConstraints, RegionsMustHaveTheirSignatures) {
  expectInvalid("does not widen", R"("stablehlo.reduce"(%v, %s) ({
      ^bb0(%a: tensor<f16>, %b: tensor<f16>):
        stablehlo.return %a : tensor<f16>
      }) {dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<f32>) -> tensor<f16>)");
  expectInvalid("must return a tensor<i1>", R"("stablehlo.sort"(%v) ({
      ^bb0(%a: tensor<f32>, %b: tensor<f32>):
        stablehlo.return %a : tensor<f32>
      }) : (tensor<3xf32>) -> tensor<3xf32>)");
  // The branch that is not taken counts too.
  expectInvalid("a branch's results", R"("stablehlo.case"(%i) ({ stablehlo.return %s : tensor<f32> },
      { stablehlo.return %v : tensor<3xf32> }) : (tensor<i32>) -> tensor<f32>)");
}

TEST(HloConstraints, WhatOnlyADynamicShapeBreaksIsARunTimeError) {
  expectRefusal(ErrorKind::runtime, "one shape",
                "%0 = stablehlo.add %v, %open : (tensor<3xf32>, tensor<?xf32>) -> tensor<3xf32>");
  expectRefusal(ErrorKind::runtime, "does not fit",
                "%0 = stablehlo.dynamic_slice %open, %i, sizes = [3] : (tensor<?xf32>, tensor<i32>) -> tensor<3xf32>");
}

TEST(HloCustomCall, AnUnknownTargetIsUnsupportedByName) {
  expectRefusal(ErrorKind::unsupported, "\"my_kernel\"", "stablehlo.custom_call @my_kernel(%s) : (tensor<f32>) -> ()");
}

TEST(HloCustomCall, EachCheckCanFail) {
  for (const std::string target : {"eq", "expect_eq", "expect_almost_eq", "expect_close"}) {
    expectRefusal(ErrorKind::check, "want",
                  "%0 = stablehlo.constant dense<0.002> : tensor<f32>\n"
                  "stablehlo.custom_call @check." +
                      target + "(%s, %0) : (tensor<f32>, tensor<f32>) -> ()");
  }
}

TEST(HloCustomCall, AShapeAssertionShowsItsOperands) {
  expectRefusal(ErrorKind::runtime, "n = 0, not 0", R"(
      %0 = stablehlo.constant dense<false> : tensor<i1>
      stablehlo.custom_call @shape_assertion(%0, %i) {error_message = "n = {0}, not {0}"}
          : (tensor<i1>, tensor<i32>) -> ())");
}

}  // namespace
}  // namespace assay
