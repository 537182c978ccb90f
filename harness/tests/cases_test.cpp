// The verdicts on each kind of case, their ids, the exit codes, and the project's own corpus.
#include <algorithm>
#include <set>

#include "harness/tests/workspace.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

using Corpus = Workspace;
using Gate = Workspace;
using Ids = Workspace;
using RunCommand = Workspace;

constexpr const char* kWrongShape = R"(
func.func @f(%x: tensor<?xi32> {assay.input = dense<[1, 2]> : tensor<2xi32>})
    -> (tensor<?xi32> {assay.expect = dense<[-1, -2]> : tensor<2xi32>}) {
  %0 = "tf.Neg"(%x) : (tensor<?xi32>) -> tensor<3xi32>
  %1 = "tf.Identity"(%0) : (tensor<3xi32>) -> tensor<?xi32>
  return %1 : tensor<?xi32>
})";

constexpr const char* kEndless = "func.func @main() {\n  cf.br ^loop\n^loop:\n  cf.br ^loop\n}\n";

// Lines of comment above a program that prints 3.
std::string withComments(const std::string& comments) { return comments + "\n" + binary("tf.FloorDiv", 2); }

std::string checked(std::string_view name, int value) {
  return concat("func.func @", name, "() {\n  %0 = stablehlo.constant dense<1> : tensor<i32>\n",
                "  check.expect_eq_const %0, dense<", value, "> : tensor<i32>\n  return\n}\n");
}

TEST_F(Corpus, PassesAndExecutesEveryOp) {
  EXPECT_EQ(assay("check --report report.json " + shellQuoted(std::filesystem::absolute("corpus").string())), 0)
      << out << err;
  std::set<std::string> lacking;
  for (const OpRow& row : builtinOps().rows()) lacking.insert(row.name);
  for (const CaseResult& result : report().cases) {
    EXPECT_NE(result.status, Status::skipped) << result.id << ": " << result.reason;
    for (const std::string& warning : result.warnings) ADD_FAILURE() << warning;
    if (result.status != Status::pass) continue;
    for (const auto& [op, types] : result.ops) lacking.erase(op);
  }
  for (const std::string& op : lacking) ADD_FAILURE() << "no passing case executes " << op;
}

TEST_F(Gate, GoesRedOnAWrongValue) {
  EXPECT_EQ(checkOne(negation("f")).status, Status::pass);
  const CaseResult result = checkOne(negation("f", 5));
  EXPECT_EQ(result.status, Status::fail);
  EXPECT_CONTAINS(result.reason, "got -1, want 5");
  ASSERT_TRUE(result.mismatch);
  EXPECT_EQ(result.mismatch->worst.absolute, 6);
  EXPECT_TRUE(out.starts_with("FAIL a.mlir::@f\n")) << out;
}

TEST_F(Gate, GoesRedOnAWrongDeclaredShape) {
  const CaseResult result = checkOne(kWrongShape);
  EXPECT_EQ(result.status, Status::fail);
  EXPECT_EQ(result.line, 4);
  EXPECT_EQ(result.reason, "'tf.Neg': result 0 is tensor<2xi32>, but is declared tensor<3xi32>");
}

TEST_F(Gate, GoesRedOnAWrongCheckLine) {
  EXPECT_EQ(checkOne(withComments("// RUN: assay run %s | FileCheck %s\n// CHECK: dense<3>")).status, Status::pass);
  const CaseResult result = checkOne(withComments("// RUN: assay run %s | FileCheck %s\n// CHECK: dense<4>"));
  EXPECT_EQ(result.status, Status::fail);
  EXPECT_EQ(result.source, "// CHECK: dense<4>");
}

TEST_F(Gate, GoesRedOnAnUnknownOp) {
  const CaseResult result = checkOne(negation("f", -1, "tf.Unheard"));
  EXPECT_EQ(result.status, Status::unsupported);
  EXPECT_EQ(result.op, "tf.Unheard");
}

TEST_F(Gate, GoesRedWhenNothingIsChecked) {
  write("empty/notes.txt", "");
  write("baseline", "");
  EXPECT_EQ(assay("check empty --junit junit.xml"), 1);
  EXPECT_CONTAINS(err, "there are no cases");
  EXPECT_CONTAINS(read("junit.xml"), R"(errors="1")");
  EXPECT_EQ(assay("check empty --baseline baseline"), 1);
  EXPECT_EQ(assay("check empty --shard 1/2"), 1);
  EXPECT_EQ(assay("check absent"), 2);
  EXPECT_EQ(checkOne(binary("tf.AddV2", 1)).status, Status::skipped);
  write("b.mlir", negation("f"));
  EXPECT_EQ(assay("check a.mlir b.mlir"), 0);
  EXPECT_EQ(assay("check b.mlir --filter absent"), 1);
}

TEST_F(Gate, OnlyTheRunningProgramMeetsAnExpectedError) {
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, "assay.error")).status, Status::pass);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, R"(assay.error = "by zero")")).status, Status::pass);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, R"(assay.error = "overflow")")).status, Status::fail);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 1, "assay.error")).status, Status::fail);
  EXPECT_EQ(checkOne(binary("tf.Unheard", 0, "assay.error")).status, Status::unsupported);
  EXPECT_EQ(checkOne(binary("tf.Neg", 0, "assay.error")).status, Status::invalid);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, "assay.error") + "}").status, Status::invalid);
  EXPECT_EQ(checkOne(concat("module attributes {assay.error} {", kWrongShape, "}")).status, Status::invalid);
  EXPECT_EQ(checkOne(concat("module attributes {assay.error} {", kEndless, "}"), "--max-steps 9").status,
            Status::limit);
}

TEST_F(Gate, AnAttributeThatChecksNothingIsInvalid) {
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, "assay.eror")).status, Status::invalid);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 1, "assay.rtol = 0.1")).reason, "result 0 has no assay.expect");
  EXPECT_EQ(checkOne("module attributes {assay.eror} {" + binary("tf.FloorDiv", 0) + "}").reason,
            "'assay.eror' belongs to no case");
}

TEST_F(Gate, ChecksRunBesideAttributeCases) {
  write("a.mlir", negation("f") + checked("g", 2));
  EXPECT_EQ(assay("check a.mlir"), 1);
  EXPECT_CONTAINS(out, "2 cases: 1 pass, 1 fail");
}

TEST_F(Gate, AMismatchOfUnspecifiedValuesIsInconclusive) {
  EXPECT_EQ(checkOne(R"(func.func @f() -> (tensor<1xf32> {assay.expect = dense<2.0> : tensor<1xf32>}) {
    %shape = arith.constant dense<1> : tensor<1xi32>
    %0 = "tf.RandomUniform"(%shape) : (tensor<1xi32>) -> tensor<1xf32>
    return %0 : tensor<1xf32>
  })")
                .status,
            Status::inconclusive);
}

TEST_F(Gate, JudgesAFolder) {
  const auto statusWith = [&](const std::string& settings, const std::string& program) {
    write("case/case.json", settings);
    write("case/program.mlir", program);
    assay("check case --report report.json");
    return report().cases.at(0).status;
  };
  EXPECT_EQ(statusWith(R"({"error": true})", binary("tf.FloorDiv", 0)), Status::pass);
  EXPECT_EQ(statusWith(R"({"error": true})", binary("tf.FloorDiv", 2)), Status::fail);
  EXPECT_EQ(statusWith(R"({"error": true})", binary("tf.Unheard", 0)), Status::unsupported);
  EXPECT_EQ(statusWith(R"({"error": true})", "func.func @main("), Status::invalid);
  EXPECT_EQ(statusWith("{}", binary("tf.FloorDiv", 2)), Status::invalid);
  write("case/output_0.npy", encodeNpy(Tensor::scalar<int32_t>(3)));
  EXPECT_EQ(statusWith("{}", binary("tf.FloorDiv", 2)), Status::pass);
  EXPECT_EQ(statusWith(R"({"atol": 9})", binary("tf.FloorDiv", 3)), Status::fail);
  EXPECT_EQ(statusWith(R"({"atol": "9"})", binary("tf.FloorDiv", 2)), Status::invalid);
  write("case/output_1.npy", encodeNpy(Tensor::scalar<int32_t>(3)));
  EXPECT_EQ(statusWith("{}", binary("tf.FloorDiv", 2)), Status::fail);
}

TEST_F(RunCommand, ExitsWithTheKindOfItsError) {
  const auto codeOf = [&](const std::string& program, const std::string& flags = "") {
    write("a.mlir", program);
    return assay("run a.mlir " + flags);
  };
  EXPECT_EQ(codeOf(binary("tf.FloorDiv", 2)), 0);
  EXPECT_EQ(out, "dense<3> : tensor<i32>\n");
  EXPECT_EQ(codeOf(binary("tf.FloorDiv", 0)), 1);
  EXPECT_EQ(out, "");
  EXPECT_TRUE(err.starts_with("a.mlir:4:8: error: 'tf.FloorDiv': ")) << err;
  EXPECT_EQ(codeOf(kWrongShape), 1);
  EXPECT_EQ(codeOf(kWrongShape, "--shapes warn"), 0);
  EXPECT_EQ(codeOf("func.func @main("), 2);
  EXPECT_EQ(codeOf(binary("tf.FloorDiv", 2), "--unheard"), 2);
  EXPECT_EQ(codeOf(negation("f"), "--input absent.npy"), 2);
  EXPECT_EQ(codeOf(binary("tf.Unheard", 2)), 3);
  EXPECT_EQ(codeOf(kEndless, "--max-steps 100"), 4);
  EXPECT_EQ(codeOf(kEndless, "--timeout 0.05"), 4);
  EXPECT_EQ(codeOf(negation("f"), "--max-file-bytes 10"), 4);
  EXPECT_EQ(codeOf(std::string(100'000, '(')), 4);
}

TEST_F(Ids, StayWhenCasesAreAddedAround) {
  const auto idsOf = [&](const std::string& text) {
    write("a.mlir", text);
    assay("check a.mlir --report report.json");
    std::set<std::string> ids;
    for (const CaseResult& result : report().cases) EXPECT_TRUE(ids.insert(result.id).second) << result.id;
    return ids;
  };
  const std::string split = "// -----\n";
  for (const auto& [old, added] :
       std::vector<std::pair<std::string, std::string>>{{negation("f"), negation("g")},
                                                        {negation("main"), negation("main", 2)},
                                                        {checked("f", 1), checked("g", 1)},
                                                        {checked("main", 1), checked("main", 2)},
                                                        {"func.func @broken(\n", negation("f")}}) {
    const std::set<std::string> before = idsOf("// A heading.\n" + old);
    const std::set<std::string> after = idsOf(concat("// A heading.\n", added, split, old, split, added));
    EXPECT_EQ(after.size(), before.size() + 2) << old;
    EXPECT_TRUE(std::ranges::includes(after, before)) << old;
  }
}

}  // namespace
}  // namespace assay
