// Programs that print their values, as MLIR's integration tests do: their RUN lines, and their comparison.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

constexpr std::string_view kRun =
    "// RUN: mlir-opt %s --test-lower-to-llvm | mlir-runner -e entry -entry-point-result=void \\\n"
    "// RUN:   -shared-libs=%mlir_c_runner_utils | FileCheck %s\n";

std::string entry(std::string_view body) { return concat("func.func @entry() {\n", body, "\nreturn\n}\n"); }

std::string prints(std::string_view lanes) {
  return concat("%v = arith.constant dense<", lanes, "> : vector<2xf32>\nvector.print %v : vector<2xf32>\n");
}

constexpr std::string_view kPrintsUnwritten = R"(
%zero = arith.constant 0 : index
%one = arith.constant 1 : i32
%m = memref.alloc() : memref<2xi32>
memref.store %one, %m[%zero] : memref<2xi32>
%v = vector.load %m[%zero] : memref<2xi32>, vector<2xi32>
vector.print %v : vector<2xi32>)";

class Printing : public Workspace {
 protected:
  Status statusOf(std::string_view body, std::string_view checks, const std::string& flags = "") {
    return checkOne(concat(kRun, entry(body), checks), flags).status;
  }

  // Tools that print this text, whatever the program.
  std::string toolsThatPrint(const std::string& text) const {
    return tool("mlir-opt", "echo llvm.func") + tool("mlir-runner", "cat >/dev/null; echo '" + text + "'");
  }

  int diff(std::string_view before, std::string_view after) {
    write("before.mlir", before);
    write("after.mlir", after);
    return assay("diff before.mlir after.mlir");
  }

  // Against a backend that gives no result, and ends each reply with these fields.
  int diffWithBackend(std::string_view program, const std::string& fields) {
    write("before.mlir", program);
    write("reply", R"({"status": "ok", "outputs": [])" + fields + "}\n");
    std::ignore = tool("backend", R"sh(echo '{"protocol": 1}'
while read -r request; do
  sed "s/^{/{$(echo "$request" | grep -o '"request_id":[0-9]*'), /" reply
done)sh");
    return assay("diff before.mlir --backend ./backend");
  }
};

TEST_F(Printing, GoesToStandardOutput) {
  write("a.mlir", entry(prints("[1.5, 2.0]")));
  EXPECT_EQ(assay("run a.mlir"), 0);
  EXPECT_EQ(out, "( 1.5, 2 )\n");
}

TEST_F(Printing, ABareNewlineIsReadAsMlirPrintsIt) {
  write("a.mlir", entry("vector.print\n" + prints("1.0")));
  EXPECT_EQ(assay("run a.mlir"), 0) << err;
  EXPECT_EQ(out, "\n( 1, 1 )\n");
}

TEST_F(Printing, TheInterpreterStandsInForTheRunner) {
  EXPECT_EQ(statusOf(prints("[1.5, 2.0]"), "// CHECK: ( 1.5, 2 )"), Status::pass) << out;
  EXPECT_CONTAINS(out + err, "ran as it is written");
  EXPECT_EQ(statusOf(prints("[1.5, 2.0]"), "// CHECK: ( 1.5, 3 )"), Status::fail);
  EXPECT_EQ(statusOf(prints("[1.5, 2.0]"), "// CHECK: ( 1.5, 2 )", tool("mlir-opt", "echo llvm.func")), Status::pass);
  EXPECT_EQ(statusOf(prints("[1.5, 2.0]"), "// CHECK: ( 1.5, 2 )", tool("mlir-opt", "sed s/1.5/2.5/ $1")),
            Status::fail);
}

TEST_F(Printing, TheRealRunnerHasTheSay) {
  EXPECT_EQ(statusOf(prints("[1.5, 2.0]"), "// CHECK: ( 1.5, 2 )", toolsThatPrint("( 1.5, 3 )")), Status::fail);
  EXPECT_EQ(statusOf(prints("[1.5, 2.0]"), "// CHECK: ( 1.5, 3 )", toolsThatPrint("( 1.5, 3 )")), Status::pass);
}

TEST_F(Printing, AnOpenValueMeetsNoCheck) {
  for (const std::string& flags : {std::string(), toolsThatPrint("( 1, 0 )")}) {
    EXPECT_EQ(statusOf(kPrintsUnwritten, "// CHECK: ( 1, 0 )", flags), Status::fail);
    EXPECT_EQ(statusOf(kPrintsUnwritten, "// CHECK: ( 1, {{.*}} )", flags), Status::pass) << out;
    EXPECT_EQ(statusOf(kPrintsUnwritten, "// CHECK-NOT: 7", flags), Status::unsupported);
  }
}

TEST_F(Printing, OnlyTheRunnerReadsWhatNoPassHasChanged) {
  const std::string lines =
      "// RUN: mlir-opt %s --canonicalize -o %t\n// RUN: FileCheck %s --check-prefix=IR < %t\n"
      "// RUN: mlir-runner %t -e entry --entry-point-result=void > %t.out\n// RUN: FileCheck %s < %t.out\n// IR: "
      "absent\n";
  const CaseResult result = checkOne(lines + entry(prints("1.0")) + "// CHECK: ( 1, 1 )");
  EXPECT_EQ(result.status, Status::pass) << out;
  EXPECT_CONTAINS(out + err, "line 2 needs a real tool");
  EXPECT_EQ(checkOne(lines + entry(prints("1.0")) + "// CHECK: ( 1, 2 )").status, Status::fail);
}

TEST_F(Printing, ATransformScriptIsNoPartOfTheProgram) {
  const std::string script = R"(// CHECK: ( 1, 1 )
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly})
  {
    %0 = transform.structured.match ops{["}"]} in %root : (!transform.any_op) -> !transform.any_op // }
    transform.yield
  }
})";
  EXPECT_EQ(statusOf(prints("1.0"), script), Status::pass) << out;
}

TEST_F(Printing, ScalableVectorsFollowTheFlag) {
  write("a.mlir", entry("%v = vector.step : vector<[1]xindex>\nvector.print %v : vector<[1]xindex>"));
  EXPECT_EQ(assay("run a.mlir --vscale 3"), 0);
  EXPECT_EQ(out, "( 0, 1, 2 )\n");
  write("a.mlir", "func.func @main(%x: vector<[2]xi1>) -> vector<[2]xi1> { return %x : vector<[2]xi1> }");
  EXPECT_EQ(assay("run a.mlir --vscale 3"), 0) << err;
  EXPECT_CONTAINS(out, "tensor<6xi1>");
  EXPECT_EQ(assay("run a.mlir --input 'dense<true> : tensor<2xi1>'"), 2);
  EXPECT_CONTAINS(err, "--vscale");
}

TEST_F(Printing, DiffComparesWhatIsPrinted) {
  const std::string before = entry(prints("[1.5, 2.0]"));
  EXPECT_EQ(diff(before, before), 0) << out;
  EXPECT_EQ(diff(before, entry(prints("[1.5, 2.000002]"))), 1) << out;
  EXPECT_CONTAINS(out, "printed line 1");
  EXPECT_EQ(diff(before, entry("")), 1) << out;
  EXPECT_EQ(diff(entry(""), before), 1) << out;
  EXPECT_EQ(diff(before, entry(R"(%a = arith.constant 1.5 : f32
%b = arith.constant 2.0 : f32
vector.print punctuation <open>
vector.print %a : f32 punctuation <comma>
vector.print %b : f32 punctuation <close>
vector.print str "\n")")),
            0)
      << out;
}

TEST_F(Printing, DiffLeavesRoomForRoundingAndForOpenValues) {
  const auto sum = [](std::string_view first, std::string_view second) {
    return concat("func.func @main(%x: f32, %y: f32, %z: f32) {\n%0 = arith.addf ", first,
                  " fastmath<fast> : f32\n%1 = arith.addf %0, ", second,
                  " fastmath<fast> : f32\nvector.print %1 : f32\nreturn\n}");
  };
  EXPECT_EQ(diff(sum("%x, %y", "%z"), sum("%y, %z", "%x")), 0) << out;
  EXPECT_EQ(diff(sum("%x, %y", "%z"), sum("%y, %z", "%z")), 1) << out;
  const std::string defined =
      entry("%v = arith.constant dense<[1, 9]> : vector<2xi32>\nvector.print %v : vector<2xi32>");
  EXPECT_NE(diff(entry(kPrintsUnwritten), defined), 1) << out;
  EXPECT_EQ(diff(defined, entry(kPrintsUnwritten)), 1) << out;
}

TEST_F(Printing, ABackendIsHeldToItsText) {
  const std::string program = entry(prints("[1.2345678, 2.0]"));
  EXPECT_EQ(diffWithBackend(program, R"json(, "printed": "( 1.23457, 2 )\n")json"), 0) << out;
  EXPECT_EQ(diffWithBackend(program, R"json(, "printed": "( 1.23557, 2 )\n")json"), 1) << out;
  EXPECT_EQ(diffWithBackend(program, R"json(, "printed": "( 1.23457 )\n")json"), 1) << out;
  EXPECT_EQ(diffWithBackend(program, ""), 5) << out;
}

}  // namespace
}  // namespace assay
