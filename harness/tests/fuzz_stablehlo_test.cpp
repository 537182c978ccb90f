#include "harness/fuzz/generate.h"
#include "harness/tests/workspace.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

// A step that the oracle always turns down would go unnoticed otherwise.
TEST(FuzzStablehlo, EveryFamilyOfStepsShowsInPrograms) {
  std::string text;
  for (uint64_t seed = 0; seed < 600; ++seed)
    text += fuzz::generateProgram(fuzz::dialectNamed("stablehlo"), seed, false);
  for (const char* op : {"if",
                         "case",
                         "while",
                         "map",
                         "clamp",
                         "bitcast_convert",
                         "reduce_precision",
                         "pad",
                         "reverse",
                         "dynamic_slice",
                         "dynamic_update_slice",
                         "gather",
                         "scatter",
                         "reduce",
                         "reduce_window",
                         "select_and_scatter",
                         "sort",
                         "dot_general",
                         "convolution",
                         "get_dimension_size"}) {
    EXPECT_NE(text.find(concat("\"stablehlo.", op, "\"")), std::string::npos) << op;
  }
  for (const char* part : {"chlo.", "func.call", "tensor<?x", "x0x", "xbf16>", "xui16>", "xcomplex<f32>>"})
    EXPECT_NE(text.find(part), std::string::npos) << part;
}

TEST(FuzzStablehlo, WhatEachEngineMayChooseIsNotWellDefined) {
  const auto isWellDefined = [](const char* op, int64_t second) {
    Random random(0);
    fuzz::Draft draft(random, fuzz::dialectNamed("stablehlo"), false);
    const fuzz::Value x = draft.constantOf(fromScalar(dtype::i32, int64_t{3}));
    draft.apply(op, {x, draft.constantOf(fromScalar(dtype::i32, second))});
    return fuzz::isWellDefined(draft);
  };
  EXPECT_TRUE(isWellDefined("stablehlo.divide", 64));
  EXPECT_FALSE(isWellDefined("stablehlo.divide", 0));
  EXPECT_FALSE(isWellDefined("chlo.broadcast_remainder", 0));
  EXPECT_TRUE(isWellDefined("stablehlo.power", 0));
  EXPECT_FALSE(isWellDefined("stablehlo.power", 64));
}

}  // namespace
}  // namespace assay
