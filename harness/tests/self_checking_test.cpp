#include <gtest/gtest.h>
#include <re2/re2.h>

#include "harness/suite/cases/kinds.h"
#include "harness/tests/workspace.h"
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
  EXPECT_EQ(result.status, Status::invalid);
  EXPECT_EQ(result.line, 4);
}

TEST(SelfChecking, AnInterpretedFileRunsWithoutChecks) {
  const std::string program = "\nfunc.func @f() {\n%0 = stablehlo.create_token : !stablehlo.token\nreturn\n}";
  EXPECT_EQ(checkOne("// RUN: stablehlo-translate --interpret %s" + program).status, Status::pass);
  const CaseResult printing = checkOne("// RUN: stablehlo-translate --interpret %s | FileCheck %s" + program);
  EXPECT_EQ(printing.status, Status::skipped);
  EXPECT_EQ(printing.reason, "needs --tool stablehlo-translate=COMMAND");
}

// A function that adds 1 to 1 and expects `want`.
std::string sum(std::string_view name, int want) {
  return concat("func.func @", name, "() {\n  %0 = stablehlo.constant dense<1> : tensor<i32>\n",
                "  %1 = stablehlo.add %0, %0 : tensor<i32>\n  check.expect_eq_const %1, dense<", want,
                "> : tensor<i32>\n  return\n}");
}

TEST(SelfChecking, ACheckThatNeverRunsBesideOthersIsAnError) {
  EXPECT_EQ(checkOne(sum("main", 2) + "\n" + sum("second", 2)).reason, "this check never ran");
}

// `check` is on %x, which is -0 and 100, or on the i32 %one.
Status ireeStatus(std::string_view check) {
  return checkOne(concat("func.func @f() {\n%x = util.unfoldable_constant dense<[-0.0, 100.0]> : tensor<2xf32>\n",
                         "%one = util.unfoldable_constant 1 : i32\n%no = arith.constant false\n", check, "\nreturn\n}"))
      .status;
}

TEST(SelfChecking, IreeChecksFailByTheirOwnRules) {
  const auto against = [](std::string_view op, std::string_view values, std::string_view tolerances = "") {
    return ireeStatus(
        concat("check.", op, "(%x, dense<", values, "> : tensor<2xf32>", tolerances, ") : tensor<2xf32>"));
  };
  EXPECT_EQ(against("expect_eq_const", "[-0.0, 100.0]"), Status::pass);
  EXPECT_EQ(against("expect_eq_const", "[0.0, 100.0]"), Status::fail);
  EXPECT_EQ(against("expect_almost_eq_const", "[0.0, 100.0]"), Status::pass);
  EXPECT_EQ(against("expect_almost_eq_const", "[0.0002, 100.0]"), Status::fail);
  EXPECT_EQ(against("expect_almost_eq_const", "[0.0, 200.0]", ", rtol 0.6"), Status::pass);
  EXPECT_EQ(against("expect_almost_eq_const", "[0.0, 50.0]", ", rtol 0.6"), Status::fail);
  EXPECT_EQ(against("expect_almost_eq_const", "[0.00005, 100.0]", ", atol 0.0, rtol 0.1"), Status::fail);
  EXPECT_EQ(ireeStatus("check.expect_false(%one) : i32"), Status::fail);
  EXPECT_EQ(
      ireeStatus("%0 = arith.fptosi %x : tensor<2xf32> to tensor<2xi32>\ncheck.expect_all_true(%0) : tensor<2xi32>"),
      Status::fail);
}

TEST(SelfChecking, OnlyACheckThatWouldFailGuardsABranchNotTaken) {
  EXPECT_EQ(ireeStatus("scf.if %no {\ncheck.expect_false(%one) : i32\n}"), Status::pass);
  EXPECT_EQ(ireeStatus("scf.if %no {\ncheck.expect_true(%one) : i32\n}"), Status::invalid);
}

TEST(SelfChecking, AMarkerAfterCodeSplits) {
  const std::vector<CaseResult> results = check(sum("main", 2) + " // -----\n// ----------\n" + sum("second", 3));
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[1].status, Status::fail);
  EXPECT_EQ(results[1].line, 11);
}

TEST(SelfChecking, AnUnspecifiedCheckStopsNothing) {
  const auto statusWith = [](int want) {
    return checkOne(concat(R"(func.func @main() {
      %a = stablehlo.constant dense<0.0> : tensor<f32>
      %b = stablehlo.constant dense<1.0> : tensor<f32>
      %s = stablehlo.constant dense<1> : tensor<1xi64>
      %r = stablehlo.rng %a, %b, %s, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<1xf32>
      check.expect_eq_const %r, dense<2.0> : tensor<1xf32>
      check.expect_eq_const %s, dense<)",
                           want, "> : tensor<1xi64>\nreturn\n}"))
        .status;
  };
  EXPECT_EQ(statusWith(1), Status::inconclusive);
  EXPECT_EQ(statusWith(2), Status::fail);
}

TEST(SelfChecking, ObeysItsConditions) {
  EXPECT_EQ(checkOne("// XFAIL: *\n" + sum("f", 2)).status, Status::fail);
  EXPECT_EQ(checkOne("// XFAIL: *\n" + sum("f", 2) + "\n// -----\n" + sum("g", 3)).status, Status::pass);
  EXPECT_EQ(checkOne("// XFAIL: *\n" + sum("f", 3) + "}").status, Status::invalid);
  EXPECT_TRUE(checkOne("// REQUIRES: gpu\n" + sum("f", 3)).excused);
}

using SelfCheckingTools = Workspace;

TEST_F(SelfCheckingTools, TheChecksRunOnAToolsOutput) {
  for (const char* lines :
       {"opt %s | stablehlo-translate --interpret", "opt %s > %t\n// RUN: stablehlo-translate --interpret %t",
        "opt %s | FileCheck %s\n// CHECK: func"}) {
    const CaseResult alone = checkOne(concat("// RUN: ", lines, "\n", sum("f", 2)));
    EXPECT_EQ(alone.status, Status::pass);
    ASSERT_EQ(alone.warnings.size(), 1);
    EXPECT_CONTAINS(alone.warnings[0], "--tool opt");
    EXPECT_EQ(assay("check a.mlir" + tool("opt", "grep -v RUN $1")), 0) << out;
    EXPECT_EQ(assay("check a.mlir" + tool("opt", "sed s/add/subtract/ $1")), 1);
    EXPECT_CONTAINS(out, "is 0, want 2");
    EXPECT_EQ(assay("check a.mlir" + tool("opt", "cat $1; exit 1")), 1);
  }
  write("a.mlir", "// RUN: opt %s | stablehlo-translate --interpret\n" + sum("f", 2));
  EXPECT_EQ(assay("check a.mlir" + tool("opt", "grep -v expect $1")), 1);
  EXPECT_CONTAINS(out, "has lost the module's checks");
}

}  // namespace
}  // namespace assay
