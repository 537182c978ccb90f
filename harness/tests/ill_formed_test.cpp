// Every command verifies before it runs.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

constexpr const char* kFault = R"(%bad = "arith.extsi"(%x) : (i32) -> i8)";

// `unreached` stands in a branch that no input takes, and `uncalled` in a function that nothing calls.
std::string program(const std::string& unreached = "", const std::string& uncalled = "") {
  return concat("func.func @main(%x: i32) -> i32 {\n%no = arith.constant false\nscf.if %no {\n", unreached,
                "\n}\nreturn %x : i32\n}\nfunc.func private @other(%x: i32) {\n", uncalled, "\nreturn\n}\n");
}

using IllFormedPrograms = Workspace;

TEST_F(IllFormedPrograms, AreRefusedByRunAndSurveyWithoutStoppingTheirNeighbours) {
  write("a.mlir", program(kFault));
  EXPECT_EQ(assay("run a.mlir"), 2);
  EXPECT_TRUE(err.starts_with("a.mlir:4:8: error: 'arith.extsi': ")) << err;
  EXPECT_EQ(assay("survey a.mlir --report report.json"), 1);
  EXPECT_EQ(report().count(Status::invalid), 1);
  EXPECT_EQ(report().count(Status::pass), 1);
}

TEST_F(IllFormedPrograms, AreAFindingAsAfterWhereverTheFaultLies) {
  write("before.mlir", program());
  for (const std::string& after : {program(kFault), program("", kFault)}) {
    write("after.mlir", after);
    EXPECT_EQ(assay("diff before.mlir after.mlir --report report.json"), 1);
    EXPECT_CONTAINS(out, "ill-formed op: after.mlir:");
    EXPECT_EQ(report().count(Status::fail), 1);
  }
  EXPECT_EQ(assay("diff after.mlir after.mlir"), 0);
  write("before.mlir", program(kFault));
  EXPECT_EQ(assay("diff before.mlir before.mlir"), 2);
}

}  // namespace
}  // namespace assay
