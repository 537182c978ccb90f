#include <cmath>
#include <limits>

#include <gtest/gtest.h>

#include "checkers/diagnostics.h"
#include "checkers/file_check.h"
#include "checkers/memory_file.h"
#include "checkers/tensors.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/source.h"

namespace assay {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool matches(double got, double want, const Tolerance& tolerance = {}) {
  return !compareTensors(Tensor::scalar(got), Tensor::scalar(want), tolerance);
}

std::optional<Mismatch> compare(std::string_view got, std::string_view want, const Tolerance& tolerance = {}) {
  return compareTensors(ir::parseLiteral(got), ir::parseLiteral(want), tolerance);
}

// As the binary exits.
int fileCheck(std::string_view directives, std::string_view input, std::vector<std::string> flags = {}) {
  const MemoryFile file(directives);
  flags.push_back(file.path());
  return std::min(2, static_cast<int>(runFileCheck(FileCheckCommand(flags), input).kind));
}

// How many complaints are left about an error at line 2.
size_t unmet(std::string_view text, ErrorKind kind = ErrorKind::runtime) {
  return verifyDiagnostics({"a.mlir", text}, {Error(kind, "index 7 is bad", {"a.mlir", 2, 1})}).size();
}

TEST(Tensors, TheToleranceScalesWithTheExpectedValue) {
  EXPECT_TRUE(matches(13, 8, {.rtol = 0.5, .atol = 1}));
  EXPECT_FALSE(matches(std::nextafter(13, 14), 8, {.rtol = 0.5, .atol = 1}));
  EXPECT_TRUE(matches(1, 2, {.rtol = 0.5}));
  EXPECT_FALSE(matches(2, 1, {.rtol = 0.5}));
}

TEST(Tensors, NoToleranceBridgesSpecialValues) {
  const Tolerance wide{1e300, 1e300};
  EXPECT_TRUE(matches(std::nan(""), -std::nan("")));
  EXPECT_FALSE(matches(std::nan(""), 1, wide));
  EXPECT_FALSE(matches(1, std::nan(""), wide));
  EXPECT_FALSE(matches(1, kInfinity, wide));
  EXPECT_FALSE(matches(-kInfinity, kInfinity, wide));
  EXPECT_TRUE(matches(-0.0, 0.0));
  EXPECT_FALSE(matches(-0.0, 0.0, {.signedZeros = true}));
  EXPECT_TRUE(
      compare("dense<(0x7FC00000, 1.0)> : tensor<complex<f32>>", "dense<(0x7FC00000, 2.0)> : tensor<complex<f32>>"));
}

TEST(Tensors, AllButFloatsMatchExactly) {
  const Tolerance wide{1, 1};
  EXPECT_TRUE(compare("dense<9007199254740993> : tensor<i64>", "dense<9007199254740992> : tensor<i64>", wide));
  EXPECT_TRUE(compare("dense<0> : tensor<2xi32>", "dense<0> : tensor<1x2xi32>", wide));
  EXPECT_TRUE(compare("dense<> : tensor<0x2xi32>", "dense<> : tensor<0x3xi32>", wide));
  EXPECT_TRUE(compare("dense<0> : tensor<i32>", "dense<0> : tensor<ui32>", wide));
  EXPECT_TRUE(compare("dense<0.0> : tensor<f32>", "dense<0.0> : tensor<f64>", wide));
  EXPECT_TRUE(compare(R"(dense<"a"> : tensor<!tf_type.string>)", R"(dense<"a\00"> : tensor<!tf_type.string>)", wide));
  EXPECT_TRUE(compare("[dense<0> : tensor<i32>]", "[dense<0> : tensor<i32>, dense<0> : tensor<i32>]", wide));
  EXPECT_TRUE(compare("[dense<0> : tensor<i32>]", "[dense<1> : tensor<i32>]", wide));
}

TEST(Tensors, IntegersHaveNoLastPlace) {
  EXPECT_EQ(compare("dense<[3]> : tensor<1xi32>", "dense<[5]> : tensor<1xi32>")->text(),
            R"(1 of 1 element of tensor<1xi32> differs
  first at [0]: got 3, want 5
  worst at [0]: got 3, want 5
)");
}

TEST(Tensors, AMismatchHasItsFirstAndWorstElements) {
  const std::optional<Mismatch> mismatch = compare("dense<[[1.0, 1.0009765625], [3.0, 0.0]]> : tensor<2x2xf16>",
                                                   "dense<[[1.0, 1.0], [2.0, 0.0]]> : tensor<2x2xf16>");
  ASSERT_TRUE(mismatch);
  EXPECT_EQ(mismatch->text(), R"(2 of 4 elements of tensor<2x2xf16> differ
  first at [0, 1]: got 1.0009766, want 1.0 (absolute error 0.000977, relative 0.000977, 1 ULP)
  worst at [1, 0]: got 3.0, want 2.0 (absolute error 1, relative 0.5, 512 ULP)
)");
  EXPECT_EQ(mismatch->heat, (std::vector<std::vector<double>>{{0, 0x1p-10}, {1, 0}}));
}

TEST(FileCheck, ExitsAsItsBinaryDoes) {
  EXPECT_EQ(fileCheck("CHECK: a [[X:.]]\nCHECK-NEXT: [[X]]", "a   1\n1\n"), 0);
  EXPECT_EQ(fileCheck("CHECK: a [[X:.]]\nCHECK-NEXT: [[X]]", "a   1\n2\n"), 1);
  EXPECT_EQ(fileCheck("no directive", "a"), 2);
  EXPECT_EQ(fileCheck("CHECK-NOT: a", ""), 2);
  EXPECT_EQ(fileCheck("CHECK-NOT: a", "", {"--allow-empty"}), 0);
  EXPECT_EQ(fileCheck("A: a", "a", {"--check-prefixes=A,B"}), 2);
  EXPECT_EQ(fileCheck("A: a", "a", {"--check-prefixes=A,B", "--allow-unused-prefixes"}), 0);
  EXPECT_EQ(fileCheck("CHECK: a", "a b", {"--implicit-check-not", "b"}), 1);
  EXPECT_EQ(fileCheck("CHECK: a", "a b", {"-match-full-lines"}), 1);
  EXPECT_EQ(fileCheck("CHECK: a b", "a  b", {"--strict-whitespace"}), 1);
  EXPECT_THROW(fileCheck("CHECK: a", "a", {"--unheard"}), Error);
}

TEST(Diagnostics, AnExpectationNeedsItsLineAndItsText) {
  EXPECT_EQ(unmet("// expected-error@+1 {{7 is bad}}\nop"), 0);
  EXPECT_EQ(unmet("// expected-error @below {{bad}}\nop"), 0);
  EXPECT_EQ(unmet("\nop // expected-error-re {{index {{[0-9]+}} is}}"), 0);
  EXPECT_EQ(unmet("\nop"), 1);
  EXPECT_EQ(unmet("// expected-error {{bad}}\nop"), 2);
  EXPECT_EQ(unmet("\nop // expected-error {{index . is}}"), 2);
  EXPECT_EQ(unmet("\nop // expected-warning {{bad}}"), 2);
  EXPECT_EQ(unmet("\nop // expected-error {{bad}}", ErrorKind::unsupported), 2);
  EXPECT_EQ(unmet("\nop // expected-error {{bad}}", ErrorKind::internal), 2);
  EXPECT_EQ(unmet("\nop // expected-error {{bad}}", ErrorKind::limit), 2);
  EXPECT_EQ(unmet("\nop // expected-error@unknown {{bad}}"), 2);
  EXPECT_EQ(unmet("\nop // expected-error {{bad}} and more"), 1);
  EXPECT_EQ(unmet("\nop // expected-error-re {{index {{(}}}}"), 2);
}

}  // namespace
}  // namespace assay
