#include <gtest/gtest.h>
#include <re2/re2.h>

#include "harness/suite/cases/kinds.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

constexpr const char* kOwnFile = "corpus/check/checks/expect.mlir";

std::vector<CaseResult> check(const std::string& text) {
  const std::string path = testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name() + ".mlir";
  writeFile(path, text);
  std::vector<CaseResult> results;
  findCases(path, {}, [&](const Case& found) { results.push_back(runCase(found)); });
  std::remove(path.c_str());
  return results;
}

CaseResult checkOne(const std::string& text) {
  const std::vector<CaseResult> results = check(text);
  EXPECT_EQ(results.size(), 1);
  return results.at(0);
}

// `op` compares %a with %b.
CaseResult compare(std::string_view op, std::string_view a, std::string_view b, std::string_view type) {
  return checkOne(concat("func.func @f() {\n%a = stablehlo.constant dense<", a, "> : ", type,
                         "\n%b = stablehlo.constant dense<", b, "> : ", type, "\n\"check.", op, "\"(%a, %b) : (", type,
                         ", ", type, ") -> ()\nreturn\n}"));
}

TEST(SelfChecking, EveryModuleFailsOnceItsOpIsSwapped) {
  std::string text = readFile(kOwnFile);
  const std::vector<CaseResult> before = check(text);
  for (const CaseResult& result : before) EXPECT_EQ(result.status, Status::pass) << result.detail;

  ASSERT_EQ(RE2::GlobalReplace(&text, R"(stablehlo\.add)", "stablehlo.subtract"), before.size());
  const std::vector<CaseResult> after = check(text);
  ASSERT_EQ(after.size(), before.size());
  for (const CaseResult& result : after) EXPECT_EQ(result.status, Status::fail) << result.id;
}

TEST(SelfChecking, ShowsTheFirstDifference) {
  const CaseResult result = compare("expect_eq", "[[1, 2], [3, 4]]", "[[1, 2], [5, 6]]", "tensor<2x2xi32>");
  EXPECT_EQ(result.reason, "'check.expect_eq': element [1, 0] is 3, want 5 (2 of 4 elements failed)");
  EXPECT_EQ(result.line, 4);
}

TEST(SelfChecking, ComparisonsFailJustPastTheirLimits) {
  EXPECT_EQ(compare("expect_eq", "9007199254740993", "9007199254740992", "tensor<i64>").status, Status::fail);
  EXPECT_EQ(compare("expect_eq", "0x00000001", "0.0", "tensor<f32>").status, Status::fail);
  EXPECT_EQ(compare("expect_almost_eq", "1.0", "1.00011", "tensor<f32>").status, Status::fail);
  EXPECT_EQ(compare("expect_almost_eq", "(1.0, 0.0)", "(1.0, 0.001)", "tensor<complex<f32>>").status, Status::fail);
  EXPECT_EQ(compare("expect_almost_eq", "0x7FC00000", "1.0", "tensor<f32>").status, Status::fail);
  EXPECT_EQ(compare("expect_close", "0x3F800000", "0x3F800001", "tensor<f32>").status, Status::pass);
  EXPECT_EQ(compare("expect_close", "0x3F800000", "0x3F800002", "tensor<f32>").status, Status::fail);
  EXPECT_EQ(compare("expect_close", "0x7F7FFFFF", "0x7F800000", "tensor<f32>").status, Status::fail);
  EXPECT_EQ(compare("expect_close", "1", "1", "tensor<i32>").status, Status::invalid);
}

TEST(SelfChecking, ChecksThatNeverRunAreNoPass) {
  const CaseResult result = checkOne(R"(
    func.func @forgotten() {
      %x = stablehlo.constant dense<1> : tensor<i32>
      check.expect_eq_const %x, dense<2> : tensor<i32>
      return
    }
    func.func @main() { return })");
  EXPECT_EQ(result.status, Status::inconclusive);
  EXPECT_EQ(result.line, 4);
}

TEST(SelfChecking, AnInterpretedFileRunsWithoutChecks) {
  const std::string program = "\nfunc.func @f() {\n%0 = stablehlo.create_token : !stablehlo.token\nreturn\n}";
  EXPECT_EQ(checkOne("// RUN: stablehlo-translate --interpret %s" + program).status, Status::pass);
  const CaseResult printing = checkOne("// RUN: stablehlo-translate --interpret %s | FileCheck %s" + program);
  EXPECT_EQ(printing.status, Status::skipped);
  EXPECT_NE(printing.reason.find("print format"), std::string::npos);
}

}  // namespace
}  // namespace assay
