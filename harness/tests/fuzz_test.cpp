#include "harness/fuzz/generate.h"
#include "harness/tests/workspace.h"

namespace assay {
namespace {

using Fuzz = Workspace;

std::string programs(const fuzz::Dialect& dialect, bool specials = false) {
  std::string text;
  for (uint64_t seed = 0; seed < 60; ++seed) text += fuzz::generateProgram(dialect, seed, specials);
  return text;
}

TEST_F(Fuzz, TheSeedDecidesTheProgram) {
  const std::string first = fuzz::generateProgram(fuzz::tfDialect(), 7, false);
  EXPECT_EQ(fuzz::generateProgram(fuzz::tfDialect(), 7, false), first);
  EXPECT_NE(fuzz::generateProgram(fuzz::tfDialect(), 8, false), first);
}

TEST_F(Fuzz, ProgramsHaveControlFlowStructuredOpsAndDynamicShapes) {
  const std::string tf = programs(fuzz::tfDialect());
  for (const char* part : {"tf.If", "tf.While", "tf.MatMul", "tf.Transpose", "tensor<?x", "dense<0.0>"})
    EXPECT_CONTAINS(tf, part);
}

TEST_F(Fuzz, NaNComesOnlyOnRequest) {
  EXPECT_EQ(programs(fuzz::tfDialect()).find("0x7FC00000"), std::string::npos);
  EXPECT_CONTAINS(programs(fuzz::tfDialect(), true), "0x7FC00000");
}

TEST_F(Fuzz, ASoundPassShowsNoFailure) {
  for (const char* dialect : {"tf", "stablehlo"}) {
    EXPECT_EQ(assay(concat("fuzz --pass cat --count 30 --output-dir found --dialect ", dialect)), 0) << err;
    EXPECT_EQ(out, "30 programs: 30 showed no failure, 0 failed, 0 unsupported, 0 at a limit\n");
  }
}

TEST_F(Fuzz, AWrongPassGivesReducedCasesThatReplay) {
  tool("wrong", "sed s/stablehlo.subtract/stablehlo.add/");
  EXPECT_EQ(assay("fuzz --dialect stablehlo --pass ./wrong --count 40 --output-dir found"), 1) << err;
  EXPECT_CONTAINS(out, "wrong value");
  const std::string file = out.substr(0, out.find(':'));
  EXPECT_CONTAINS(read(file), "stablehlo.subtract");
  EXPECT_EQ(assay("check found/reduced found/failures"), 0) << out;
  EXPECT_EQ(assay("diff --pass ./wrong " + file), 1) << out << err;
}

TEST_F(Fuzz, FailuresOfOneSignatureAreOneGroup) {
  tool("brittle", "if grep -q func; then echo no functions >&2; exit 1; fi");
  EXPECT_EQ(assay("fuzz --dialect tf --pass ./brittle --count 3 --output-dir found"), 1) << err;
  EXPECT_CONTAINS(out, "(3 programs)\n3 programs: 0 showed no failure, 3 failed");
  EXPECT_TRUE(exists("found/reduced/seed-0.mlir"));
  EXPECT_FALSE(exists("found/reduced/seed-1.mlir"));
  EXPECT_TRUE(exists("found/failures/seed-2.mlir"));
}

TEST_F(Fuzz, ARunThatTestsNothingIsNoSuccess) {
  tool("refuse", "if grep -q func; then exit 77; fi");
  EXPECT_EQ(assay("fuzz --dialect tf --pass ./refuse --count 2 --output-dir found"), 3) << err;
  EXPECT_TRUE(exists("found/untested/seed-1.mlir"));
}

TEST_F(Fuzz, WrongUsageIsNoFinding) {
  EXPECT_EQ(assay("fuzz --dialect tf --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tfl --pass cat --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tf --pass ./absent --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tf --pass false --output-dir found"), 2);
}

}  // namespace
}  // namespace assay
