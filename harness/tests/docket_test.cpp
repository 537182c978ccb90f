#include "harness/tests/workspace.h"

namespace assay {
namespace {

using Docket = Workspace;

TEST_F(Docket, ThreadsChangeNothingInADiffOfManyFunctions) {
  std::string before;
  std::string after;
  for (int i = 0; i < 24; ++i) {
    before += negation(concat("f", i));
    if (i != 7) after += negation(concat("f", i), -1, i % 5 == 0 ? "tf.Abs" : "tf.Neg");
  }
  write("before.mlir", before);
  write("after.mlir", after);
  EXPECT_EQ(assay("diff before.mlir after.mlir --threads 1"), 1) << err;
  const std::string alone = out;
  EXPECT_CONTAINS(alone, "@f23: equivalent");
  EXPECT_EQ(assay("diff before.mlir after.mlir --threads 4"), 1) << err;
  EXPECT_EQ(out, alone);
}

}  // namespace
}  // namespace assay
