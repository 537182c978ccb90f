#include <algorithm>

#include "harness/fuzz/generate.h"
#include "harness/fuzz/mutate.h"
#include "harness/fuzz/probe.h"
#include "harness/suite/cases/discovery.h"
#include "harness/tests/workspace.h"

namespace assay {
namespace {

using Fuzz = Workspace;

constexpr const char* kSum = R"(
func.func @rows(%x: tensor<2x3xf32> {assay.input = dense<7.5> : tensor<2x3xf32>}) -> tensor<2xf32> {
  %axis = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Sum"(%x, %axis) {keep_dims = false} : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
)";

std::string programs(const fuzz::Dialect& dialect, uint64_t count, bool specials = false) {
  std::string text;
  for (uint64_t seed = 0; seed < count; ++seed) text += fuzz::generateProgram(dialect, seed, specials);
  return text;
}

std::string mutants(const fuzz::Stock& stock) {
  std::string text;
  for (uint64_t seed = 0; seed < 60; ++seed) text += fuzz::mutantOf(stock, seed, false);
  return text;
}

std::string replaced(std::string text, std::string_view part, std::string_view other) {
  return text.replace(text.find(part), part.size(), other);
}

TEST_F(Fuzz, TheSeedDecidesTheProgram) {
  const std::string first = fuzz::generateProgram(fuzz::dialectNamed("tf"), 7, false);
  EXPECT_EQ(fuzz::generateProgram(fuzz::dialectNamed("tf"), 7, false), first);
  EXPECT_NE(fuzz::generateProgram(fuzz::dialectNamed("tf"), 8, false), first);
}

TEST_F(Fuzz, ProgramsHaveControlFlowStructuredOpsAndDynamicShapes) {
  const std::string tf = programs(fuzz::dialectNamed("tf"), 300);
  for (const char* part : {"tf.If", "tf.While", "tf.MatMul", "tf.Conv2D", "tf.Shape", "tensor<?x", "x0x", "xbf16>"})
    EXPECT_CONTAINS(tf, part);
}

TEST_F(Fuzz, ElementwiseOpsComeFromTheTable) {
  const auto has = [](int arity, ElementType type, const char* op) {
    return std::ranges::count(fuzz::elementwiseOps("tf.", arity, type), op) == 1;
  };
  for (const char* op : {"tf.Digamma", "tf.IsNan", "tf.Relu"}) EXPECT_TRUE(has(1, dtype::f32, op)) << op;
  for (const char* op : {"tf.Softmax", "tf.RandomShuffle", "tf.Invert", "tf.Mul"})
    EXPECT_FALSE(has(1, dtype::f32, op)) << op;
  EXPECT_TRUE(has(2, dtype::u8, "tf.LeftShift"));
  EXPECT_TRUE(has(2, dtype::i1, "tf.LogicalOr"));
}

TEST_F(Fuzz, NaNComesOnlyOnRequest) {
  EXPECT_EQ(programs(fuzz::dialectNamed("tf"), 60).find("0x7FC00000"), std::string::npos);
  EXPECT_CONTAINS(programs(fuzz::dialectNamed("tf"), 60, true), "0x7FC00000");
}

TEST_F(Fuzz, MutantsChangeInputsOpsAndAttributes) {
  write("cases/sum.mlir", kSum);
  write("cases/other.mlir", replaced(replaced(kSum, "tf.Sum", "tf.EuclideanNorm"), "7.5", "0x7FC00000"));
  const std::string text = mutants(fuzz::Stock(discover({path("cases")}), fuzz::dialectNamed("tf")));
  for (const char* part :
       {"keep_dims = true", "function_type = () ->", "-> tensor<3xf32>", "tf.EuclideanNorm", "tf.Mul"})
    EXPECT_CONTAINS(text, part);
}

TEST_F(Fuzz, MutantsKeepRegionsAndWhatTheyCapture) {
  write("if.mlir", R"(
func.func @main(%p: tensor<i1> {assay.input = dense<true> : tensor<i1>},
                %x: tensor<2xi32> {assay.input = dense<3> : tensor<2xi32>}) -> tensor<2xi32> {
  %y = stablehlo.negate %x : tensor<2xi32>
  %0 = "stablehlo.if"(%p) ({ stablehlo.return %y : tensor<2xi32> }, { stablehlo.return %x : tensor<2xi32> })
      : (tensor<i1>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
})");
  EXPECT_EQ(assay("fuzz --dialect stablehlo --mutate if.mlir --pass cat --count 10 --output-dir found"), 0) << err;
  EXPECT_CONTAINS(out, "10 programs: 10 passed");
}

TEST_F(Fuzz, APassesOwnTestsAreMutatedInsideTheirLoops) {
  write("tile.mlir", R"(// RUN: mlir-opt %s --affine-loop-tile | FileCheck %s
func.func @shift(%m: memref<9xi32>, %x: i32) {
  affine.for %i = 1 to 7 {
    %v = affine.load %m[%i - 1] : memref<9xi32>
    %s = arith.addi %v, %x : i32
    %p = arith.muli %s, %v : i32
    affine.store %p, %m[%i] : memref<9xi32>
  }
  return
})");
  const std::string text = mutants(fuzz::Stock(discover({path("tile.mlir")}), fuzz::dialectNamed("affine")));
  for (const char* part :
       {"assay.input", "() -> (8)", "step = 2", R"("arith.muli"(%0, %arg1))", R"("arith.addi"(%1, %0))"})
    EXPECT_CONTAINS(text, part);
}

TEST_F(Fuzz, AMutantsNewFunctionsTakeNoNameThatIsInUse) {
  const std::string type = "(tensor<2xf32>) -> tensor<2xf32>";
  std::string text = replaced(kSum, "return %0", "%1 = call @block0(%0) : " + type + "\nreturn %1");
  for (int i = 0; i < 40; ++i) {
    text +=
        concat("func.func private @block", i,
               "(%x: tensor<2xf32>) -> tensor<2xf32> {\n%y = ", i < 39 ? concat("call @block", i + 1) : "\"tf.Neg\"",
               "(%x) : ", type, "\nreturn %y : tensor<2xf32>\n}\n");
  }
  write("sum.mlir", text);
  const fuzz::Stock stock(discover({path("sum.mlir")}), fuzz::dialectNamed("tf"));
  std::string all;
  for (uint64_t seed = 0; seed < 200; ++seed) all += fuzz::mutantOf(stock, seed, false);
  EXPECT_CONTAINS(all, "@block40");
}

TEST_F(Fuzz, ADifferenceOnInputsThatTheGeneratorAvoidsIsNoPass) {
  write("far.mlir", R"(func.func @far(%i: index {assay.input = dense<3> : tensor<index>}) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv 1000000)>(%i)
  return %0 : index
})");
  tool("wrong", "sed 's/floordiv 1000000/floordiv 2000000/'");
  assay("fuzz --dialect affine --mutate far.mlir --pass ./wrong --count 10 --output-dir found");
  EXPECT_CONTAINS(out, "10 programs: ");
  EXPECT_EQ(out.find(" 0 inconclusive"), std::string::npos) << out;
}

TEST_F(Fuzz, KnownBugsAreNotMutated) {
  write("cases/engine_bugs/sum.mlir", kSum);
  EXPECT_EQ(assay("fuzz --dialect tf --mutate cases --pass cat --output-dir found"), 2);
  EXPECT_CONTAINS(err, "there is no case");
}

TEST_F(Fuzz, ASoundPassShowsNoFailure) {
  for (const char* dialect : {"tf", "stablehlo"}) {
    EXPECT_EQ(assay(concat("fuzz --pass cat --count 30 --output-dir found --dialect ", dialect)), 0) << err;
    EXPECT_CONTAINS(out, "30 programs: 30 passed, 0 inconclusive, 0 failed, 0 unsupported, 0 at a limit\n");
  }
}

TEST_F(Fuzz, ATimeAloneEndsACampaign) {
  EXPECT_EQ(assay("fuzz --dialect arith --pass cat --seconds 2 --shard 150/200 --output-dir found"), 0) << err;
  EXPECT_CONTAINS(read("found/journal-150-of-200.jsonl"), "149");
}

TEST_F(Fuzz, TwoBugsGiveTwoReducedCasesThatReplay) {
  tool("wrong", R"(sed 's/"tf.Sub"/"tf.AddV2"/; s/"tf.Maximum"/"tf.Minimum"/')");
  EXPECT_EQ(assay("fuzz --dialect tf --type i32 --pass ./wrong --count 25 --output-dir found"), 1) << err;
  EXPECT_CONTAINS(out, ": wrong value in tf.Sub (integer)\n");
  EXPECT_CONTAINS(out, ": wrong value in tf.Maximum (integer)\n");
  const std::string file = out.substr(0, out.find(':'));
  EXPECT_EQ(assay("check found/reduced found/failures"), 0) << out;
  EXPECT_EQ(assay("diff --pass ./wrong " + file), 1) << out << err;
}

TEST_F(Fuzz, FailuresOfOneSignatureAreOneGroup) {
  tool("brittle", "if grep -q func; then echo no functions >&2; exit 1; fi");
  EXPECT_EQ(assay("fuzz --dialect tf --pass ./brittle --count 3 --output-dir found"), 1) << err;
  EXPECT_CONTAINS(out, "no functions\n  3 programs: 0 1 2\n");
  EXPECT_TRUE(exists("found/reduced/seed-0.mlir"));
  EXPECT_FALSE(exists("found/reduced/seed-1.mlir"));
  EXPECT_TRUE(exists("found/failures/seed-2.mlir"));
}

TEST_F(Fuzz, ARefusedOpIsLeftOutAndListed) {
  tool("picky", R"(text=$(cat); case $text in *'"tf.Mul"'*) echo "error: 'tf.Mul' op is bad" >&2; exit 1;; esac
echo "$text")");
  EXPECT_EQ(assay("fuzz --dialect tf --type f32 --pass ./picky --count 10 --output-dir found"), 0) << out << err;
  EXPECT_CONTAINS(out, "ran without some refused ops\n");
  EXPECT_CONTAINS(read("found/refused.txt"), "tf.Mul f32: ");
}

TEST_F(Fuzz, ARunThatTestsNothingIsNoSuccess) {
  tool("refuse", "if grep -q func; then exit 77; fi");
  EXPECT_EQ(assay("fuzz --dialect tf --pass ./refuse --count 2 --output-dir found"), 3) << err;
  EXPECT_TRUE(exists("found/untested/seed-1.mlir"));
  write("other.mlir", negation("main"));
  write("sum.mlir", kSum);
  tool("replace", "cat other.mlir");
  EXPECT_EQ(assay("fuzz --dialect tf --mutate sum.mlir --pass ./replace --count 2 --output-dir found"), 5) << out;
  EXPECT_CONTAINS(out, "0 passed, 2 inconclusive");
  EXPECT_TRUE(exists("found/inconclusive/seed-1.mlir"));
}

TEST_F(Fuzz, WrongUsageIsNoFinding) {
  EXPECT_EQ(assay("fuzz --dialect tf --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect llvm --pass cat --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tf --type float --pass cat --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tf --mutate absent --pass cat --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tf --pass ./absent --output-dir found"), 2);
  EXPECT_EQ(assay("fuzz --dialect tf --pass false --output-dir found"), 2);
}

}  // namespace
}  // namespace assay
