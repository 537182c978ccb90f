#include <gtest/gtest.h>

#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

// The generic form of a function that holds the ops.
std::string printed(std::string_view ops) {
  const std::string text =
      concat("!m = tensor<2x2xf32>\n!s = tensor<f32>\nfunc.func @f(%m: !m, %s: !s) {\n", ops, "\nreturn\n}");
  return ir::load({"test.mlir", text}).print();
}

TEST(HloSyntax, BuildsWhatTheGenericFormHas) {
  const std::pair<const char*, const char*> forms[] = {
      {"%0 = stablehlo.slice %m [0:1, 0:2:2] : (!m) -> !m",
       R"(%0 = "stablehlo.slice"(%m) {start_indices = array<i64: 0, 0>, limit_indices = array<i64: 1, 2>,
          strides = array<i64: 1, 2>} : (!m) -> !m)"},
      {"%0 = mhlo.compare LT, %m, %m, TOTALORDER : (!m, !m) -> !m",
       R"(%0 = "mhlo.compare"(%m, %m) {comparison_direction = #mhlo<comparison_direction LT>,
          compare_type = #mhlo<comparison_type TOTALORDER>} : (!m, !m) -> !m)"},
      {"%0 = stablehlo.dot_general %m, %m, contracting_dims = [1] x [0], precision = [HIGH] : (!m, !m) -> !m",
       R"(%0 = "stablehlo.dot_general"(%m, %m) {precision_config = [#stablehlo<precision HIGH>], dot_dimension_numbers =
          #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (!m, !m) -> !m)"},
      {"%0 = mhlo.convolution(%m, %m) dim_numbers = [b,0,f]x[0,i,o]->[b,0,f], window = {pad = [[1, -1]], stride = [2], "
       "reverse = [true]} : (!m, !m) -> !m",
       R"(%0 = "mhlo.convolution"(%m, %m) {dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>,
          padding = dense<[[1, -1]]> : tensor<1x2xi64>, window_strides = dense<2> : tensor<1xi64>,
          window_reversal = dense<true> : tensor<1xi1>} : (!m, !m) -> !m)"},
      {"%0 = stablehlo.reduce(%m init: %s) applies stablehlo.add across dimensions = [0, 1] : (!m, !s) -> !s",
       R"(%0 = "stablehlo.reduce"(%m, %s) ({ ^bb0(%a: !s, %b: !s):
            %r = "stablehlo.add"(%a, %b) : (!s, !s) -> !s
            "stablehlo.return"(%r) : (!s) -> ()
          }) {dimensions = array<i64: 0, 1>} : (!m, !s) -> !s)"},
      {R"(%0:2 = stablehlo.reduce(%m init: %s), (%m init: %s) across dimensions = [] : (!m, !m, !s, !s) -> (!m, !m)
          reducer(%a: !s, %c: !s) (%b: !s, %d: !s) { stablehlo.return %b, %c : !s, !s })",
       R"(%0:2 = "stablehlo.reduce"(%m, %m, %s, %s) ({ ^bb0(%a: !s, %b: !s, %c: !s, %d: !s):
            "stablehlo.return"(%b, %c) : (!s, !s) -> ()
          }) {dimensions = array<i64>} : (!m, !m, !s, !s) -> (!m, !m))"},
      {"%0 = stablehlo.reduce_precision %m, format = e5m10 : !m",
       R"(%0 = "stablehlo.reduce_precision"(%m) {exponent_bits = 5 : i32, mantissa_bits = 10 : i32} : (!m) -> !m)"},
      {"%0 = stablehlo.iota dim = 0 : tensor<?x?xf32, #stablehlo.type_extensions<bounds = [3,?]>>",
       R"(%0 = "stablehlo.iota"() {iota_dimension = 0} : () -> tensor<?x?xf32, #stablehlo.bounds<3, ?>>)"},
  };
  for (const auto& [custom, generic] : forms) EXPECT_EQ(printed(custom), printed(generic));
}

TEST(HloSyntax, RefusesBrokenClauses) {
  for (const char* op :
       {"%0 = stablehlo.compare LESS, %m, %m : (!m, !m) -> !m", "%0 = stablehlo.transpose %m : (!m) -> !m",
        "%0 = stablehlo.add %m, %m, : !m", "%0 = stablehlo.select %m, %m, %m : !m",
        "%0 = stablehlo.reduce() applies stablehlo.add across dimensions = [] : () -> !s"}) {
    EXPECT_THROW(printed(op), Error) << op;
  }
}

TEST(HexBooleans, BothSpellingsLoad) {
  const auto constant = [](std::string_view value) {
    return printed(concat("%0 = \"stablehlo.constant\"() <{value = dense<", value, "> : tensor<2x5xi1>}> : () -> !m"));
  };
  const std::string listed = constant("[[1, 0, 0, 1, 0], [0, 0, 0, 0, 1]]");
  EXPECT_EQ(constant(R"("0x0902")"), listed);
  EXPECT_EQ(constant(R"("0x01000001000000000001")"), listed);
  EXPECT_EQ(constant(R"("0x01")"), constant("true"));
  EXPECT_THROW(constant(R"("0x010000")"), Error);
}

TEST(HexBooleans, PrintAsLists) {
  const std::string text =
      printed("%0 = stablehlo.constant dense<\"0x01" + std::string(398, '0') + "\"> : tensor<200xi1>");
  EXPECT_NE(text.find("dense<[true, false, false"), std::string::npos);
}

}  // namespace
}  // namespace assay
