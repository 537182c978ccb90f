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

// Few inputs take the branch, so a helper may well be the only one to see it.
TEST_F(Docket, ThreadsChangeNothingInADiffOfOneFunction) {
  const auto program = [](std::string_view sum, std::string_view rare) {
    return concat("func.func @main(%x: f32, %y: f32, %n: i32) -> f32 {\n%k = arith.constant 77 : i32\n",
                  "%s = arith.addf %x, %y : f32\n%t = arith.addf %x, %x : f32\n%sum = arith.addf ", sum, " : f32\n",
                  "%c = arith.cmpi eq, %n, %k : i32\n%r = scf.if %c -> f32 {\n%e = math.", rare, " %x : f32\n",
                  "scf.yield %e : f32\n} else {\nscf.yield %sum : f32\n}\nreturn %r : f32\n}\n");
  };
  write("before.mlir", program("%s, %x", "sin"));
  for (const auto& [rare, code] : {std::pair("sin", 0), {"cos", 1}}) {
    write("after.mlir", program("%t, %y", rare));
    for (int seed = 0; seed < 4; ++seed) {
      const std::string command = concat("diff before.mlir after.mlir --floats finite --seed ", seed);
      EXPECT_EQ(assay(command + " --threads 1"), code) << out << err;
      const std::string alone = out;
      EXPECT_EQ(assay(command + " --threads 4"), code) << err;
      EXPECT_EQ(out, alone);
    }
  }
}

}  // namespace
}  // namespace assay
