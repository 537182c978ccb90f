// Programs with buffers, through the commands.
#include "harness/tests/workspace.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

constexpr const char* kPair = " --input 'dense<[1, 2]> : tensor<2xi32>'";

std::string function(std::string_view signature, std::string_view body, std::string_view before = "") {
  return concat("!m = memref<2xi32>\n", before, "func.func @main", signature, " {\n", body, "\n}\n");
}

// Stores `from[i] op from[i]` in `to[i]`.
std::string loop(std::string_view op, std::string_view from, std::string_view to, int count = 2,
                 std::string_view type = "!m") {
  return concat("affine.for %i = 0 to ", count, " {\n%x = affine.load ", from, "[%i] : ", type, "\n%y = arith.", op,
                " %x, %x : i32\naffine.store %y, ", to, "[%i] : ", type, "\n}\n");
}

const std::string kDoubles = function("(%a: tensor<2xi32>) -> tensor<2xi32>",
                                      "%r = arith.addi %a, %a : tensor<2xi32>\nreturn %r : tensor<2xi32>");

class Buffers : public Workspace {
 protected:
  int run(const std::string& text, const std::string& flags = kPair) {
    write("a.mlir", text);
    return assay("run a.mlir" + flags);
  }

  int diff(const std::string& before, const std::string& after) {
    write("before.mlir", before);
    write("after.mlir", after);
    return assay("diff before.mlir after.mlir --repro repro.mlir");
  }

  void expectFinding(const std::string& before, const std::string& after, const char* words) {
    ASSERT_EQ(diff(before, after), 1) << out << err;
    EXPECT_CONTAINS(out, words);
    EXPECT_EQ(assay("check repro.mlir"), 1) << out;
    EXPECT_CONTAINS(out, "1 pass, 1 ");
  }
};

TEST_F(Buffers, AUseAfterFreeNamesThreePlaces) {
  EXPECT_EQ(run(function("(%a: !m)",
                         "%m = memref.alloc() : !m\nmemref.dealloc %m : !m\n"
                         "memref.copy %a, %m : !m to !m\nreturn")),
            1);
  EXPECT_CONTAINS(err, "a.mlir:5:1: error: 'memref.copy': undefined behaviour");
  EXPECT_CONTAINS(err, "a.mlir:3:6: note: the buffer was allocated here");
  EXPECT_CONTAINS(err, "a.mlir:4:1: note: it was freed here");
}

TEST_F(Buffers, AReadOfAnArgumentThatNeedNotBeFilledIsADoubt) {
  const std::string load = "%old = affine.load %b[0] : !m\n";
  const auto with = [](const std::string& body) { return function("(%a: !m, %b: !m)", body + "return"); };
  const std::string fill = loop("addi", "%a", "%b");
  for (const std::string& body : {std::string(), fill}) {
    EXPECT_EQ(diff(with(body), with(load + body)), 5) << out;
    EXPECT_CONTAINS(out, "AFTER reads the buffer of argument 1 and BEFORE does not");
    EXPECT_EQ(diff(with(load + body), with(body)), 0) << out;
  }
  EXPECT_EQ(diff(with(fill), with(fill + load)), 0) << out;
  EXPECT_EQ(diff(with(fill), with("linalg.add ins(%a, %a : !m, !m) outs(%b : !m)\n")), 0) << out;
}

TEST_F(Buffers, ARaceNamesTheOtherAccess) {
  EXPECT_EQ(run(function("(%a: !m)",
                         "affine.parallel (%i) = (0) to (2) {\n%x = affine.load %a[1 - %i] : !m\n"
                         "affine.store %x, %a[%i] : !m\n}\nreturn")),
            1);
  EXPECT_CONTAINS(err, "a.mlir:4:6: error: 'affine.load': undefined behaviour: a race");
  EXPECT_CONTAINS(err, "a.mlir:5:1: note: the other iteration writes it here");
}

TEST_F(Buffers, OnlyWhatWasNeverWrittenIsExcused) {
  const auto expecting = [](const char* values) {
    return function(concat("(%a: !m {assay.input = dense<1> : tensor<2xi32>}) -> (!m {assay.expect = dense<", values,
                           "> : tensor<2xi32>})"),
                    "%m = memref.alloc() : !m\n" + loop("addi", "%a", "%m", 1) + "return %m : !m");
  };
  EXPECT_EQ(checkOne(expecting("[2, 9]")).status, Status::inconclusive);
  EXPECT_EQ(checkOne(expecting("[9, 0]")).status, Status::fail);
}

TEST_F(Buffers, ASumThatStartsFromUnwrittenMemoryDoesNotPass) {
  const auto summing = [](const char* start) {
    return function(
        "(%a: tensor<2xi32> {assay.input = dense<3> : tensor<2xi32>}) -> "
        "(tensor<i32> {assay.expect = dense<18> : tensor<i32>})",
        concat("%s = ", start, " : tensor<i32>\n",
               "%r = linalg.dot ins(%a, %a : tensor<2xi32>, tensor<2xi32>) outs(%s : tensor<i32>) -> tensor<i32>\n"
               "return %r : tensor<i32>"));
  };
  EXPECT_EQ(checkOne(summing("arith.constant dense<0>")).status, Status::pass);
  EXPECT_EQ(checkOne(summing("tensor.empty()")).status, Status::inconclusive);
  EXPECT_EQ(checkOne(summing("bufferization.alloc_tensor()")).status, Status::inconclusive);
}

TEST_F(Buffers, ABranchOnUnwrittenMemoryMarksWhatItMightWrite) {
  ASSERT_EQ(run(function("(%a: !m) -> (!m, !m)",
                         "%m = memref.alloc() : memref<i1>\n%n = memref.alloc() : !m\nmemref.copy %a, %n : !m to !m\n"
                         "%c = memref.load %m[] : memref<i1>\nscf.if %c {\nmemref.copy %a, %n : !m to !m\n}\n"
                         "return %a, %n : !m, !m")),
            0);
  EXPECT_EQ(err, "note: result 1 is unspecified: an engine may give other values\n");
}

TEST_F(Buffers, AnAffineExpressionThatNoIndexHoldsIsPoison) {
  const auto times = [](const char* number) {
    return function("() -> index",
                    concat("%x = arith.constant ", number, " : index\n",
                           "%y = affine.apply affine_map<(i) -> ((i * 4) mod 6)>(%x)\nreturn %y : index"));
  };
  EXPECT_EQ(run(times("2305843009213693951"), ""), 0);
  EXPECT_EQ(err, "");
  EXPECT_EQ(run(times("2305843009213693952"), ""), 0);
  EXPECT_CONTAINS(err, "result 0 is");
}

TEST_F(Buffers, ArgumentsAreShownAndCheckedAsTheyAreLeft) {
  const std::string doubles = function("(%a: !m)", loop("addi", "%a", "%a") + "return");
  ASSERT_EQ(run(doubles), 0) << err;
  EXPECT_EQ(out, "argument 0: dense<[2, 4]> : tensor<2xi32>\n");
  ASSERT_EQ(run(doubles, concat(kPair, " --output-dir case")), 0) << err;
  write("case/program.mlir", doubles);
  write("case/case.json", "{}");
  write("case/input_0.npy", encodeNpy(fromVector(dtype::i32, Ints{1, 2})));
  EXPECT_EQ(assay("check case"), 0) << out;
  write("case/input_0.npy", encodeNpy(fromVector(dtype::i32, Ints{1, 3})));
  EXPECT_EQ(assay("check case"), 1) << out;
  EXPECT_CONTAINS(out, "argument 0: ");
  const char* signature = "(%a: !m {assay.input = dense<1> : tensor<2xi32>, assay.expect = dense<2> : tensor<2xi32>})";
  EXPECT_EQ(checkOne(function(signature, loop("addi", "%a", "%a") + "return")).status, Status::pass);
  EXPECT_EQ(checkOne(function(signature, loop("muli", "%a", "%a") + "return")).status, Status::fail);
}

TEST_F(Buffers, ShapesAreTraced) {
  ASSERT_EQ(run(function("(%a: memref<?xi32, strided<[?]>>)", "return"), concat(kPair, " --trace-shapes")), 0) << err;
  EXPECT_CONTAINS(out, "memref<2xi32>, could be memref<2xi32, strided<[?]>>");
}

TEST_F(Buffers, DiffFollowsAResultIntoAnOutParameter) {
  const auto with = [](const char* op, int count) {
    return function("(%a: !m, %out: !m)", loop(op, "%a", "%out", count) + "return");
  };
  EXPECT_EQ(diff(kDoubles, with("addi", 2)), 0) << out;
  expectFinding(kDoubles, with("muli", 2), "wrong value");
  expectFinding(kDoubles, with("addi", 1), "unspecified");
}

TEST_F(Buffers, AnOutParameterHasTheDynamicSizesOfTheResult) {
  const std::string before = function("(%a: tensor<?xi32>) -> tensor<?xi32>", "return %a : tensor<?xi32>");
  const char* signature = "(%a: memref<?xi32>, %out: memref<?xi32>)";
  EXPECT_EQ(diff(before, function(signature, "memref.copy %a, %out : memref<?xi32> to memref<?xi32>\nreturn")), 0)
      << out;
  expectFinding(before, function(signature, "return"), "unspecified");
}

TEST_F(Buffers, DiffFindsADroppedResultInItsArgument) {
  EXPECT_EQ(diff(kDoubles, function("(%a: !m)", loop("addi", "%a", "%a") + "return")), 0) << out;
  expectFinding(kDoubles, function("(%a: !m)", loop("muli", "%a", "%a") + "return"), "wrong value");
}

TEST_F(Buffers, ATensorMayBeOverwrittenUnlessItIsNotWritable) {
  const std::string inPlace = function("(%a: !m) -> !m", loop("addi", "%a", "%a") + "return %a : !m");
  EXPECT_EQ(diff(kDoubles, inPlace), 0) << out;
  std::string guarded = kDoubles;
  guarded.insert(guarded.find(") ->"), " {bufferization.writable = false}");
  expectFinding(guarded, inPlace, "the final value of input 0");
}

TEST_F(Buffers, DiffComparesWhatEitherProgramWritesOrFrees) {
  const char* global = "memref.global @g : !m = dense<5>\n";
  const auto with = [&](const std::string& body) {
    return function("(%a: !m)", concat("%g = memref.get_global @g : !m\n", body, "\nreturn"), global);
  };
  EXPECT_EQ(diff(with(loop("andi", "%a", "%a")), with("")), 0) << out;
  for (const auto& [to, words] : {std::pair{"%a", "input 0"}, {"%g", "@g"}}) {
    expectFinding(with(loop("addi", "%a", to)), with(""), words);
    expectFinding(with(""), with(loop("addi", "%a", to)), words);
  }
  expectFinding(with(""), with("memref.dealloc %a : !m"), "input 0");
}

TEST_F(Buffers, DiffTriesTheOffsetsThatATypeAllows) {
  const char* open = "!o = memref<2xi32, strided<[1], offset: ?>>\n";
  const std::string before = function("(%a: !o) -> i32", "%r = affine.load %a[0] : !o\nreturn %r : i32", open);
  const char* forgets =
      "%m = memref.reinterpret_cast %a to offset: [0], sizes: [2], strides: [1] : !o to !m\n"
      "%r = affine.load %m[0] : !m\nreturn %r : i32";
  expectFinding(before, function("(%a: !o) -> i32", forgets, open), "--spread-buffers");
}

TEST_F(Buffers, DiffAimsAtAComparisonBehindMemory) {
  const auto with = [](const char* predicate) {
    return function("(%a: memref<f32>) -> i1",
                    concat("%m = memref.alloca() : memref<f32>\n%v = memref.cast %m : memref<f32> to memref<f32>\n"
                           "%x = memref.load %a[] : memref<f32>\n%y = arith.mulf %x, %x : f32\n"
                           "%i = arith.fptosi %y : f32 to i32\n%z = arith.sitofp %i : i32 to f32\n"
                           "memref.store %z, %v[] : memref<f32>\n%w = memref.load %m[] : memref<f32>\n"
                           "%k = arith.constant 51234.0 : f32\n%r = arith.cmpf ",
                           predicate, ", %w, %k : f32\nreturn %r : i1"));
  };
  EXPECT_EQ(diff(with("ogt"), with("oge")), 1) << out;
}

TEST_F(Buffers, ReduceKeepsOnlyTheLoopThatAPassBreaks) {
  const char* type = "memref<8xi32>";
  std::string body;
  for (int i = 1; i <= 6; ++i) {
    body += concat("%m", i, " = memref.alloc() : ", type, "\n",
                   loop(i == 4 ? "muli" : "addi", concat("%m", i - 1), concat("%m", i), 8, type));
  }
  write("a.mlir", function("(%m0: memref<8xi32>) -> memref<8xi32>", body + "return %m6 : memref<8xi32>"));
  ASSERT_EQ(assay("reduce a.mlir --pass 'sed s/arith.muli/arith.subi/' --output small.mlir"), 0) << out << err;
  const std::string small = read("small.mlir");
  EXPECT_CONTAINS(small, "arith.muli");
  EXPECT_EQ(small.find("arith.addi"), std::string::npos) << small;
  EXPECT_EQ(small.find("to 8"), std::string::npos) << small;
}

TEST_F(Buffers, ProgramsOfTheGpuDialectAreUnsupported) {
  EXPECT_EQ(run("func.func @main(%a: memref<2xi32, #gpu.address_space<global>>) {\nreturn\n}"), 3) << err;
  EXPECT_EQ(run("func.func @main() {\nscf.forall (%i) in (2) {\n} {mapping = [#gpu.thread<x>]}\nreturn\n}", ""), 0)
      << err;
}

}  // namespace
}  // namespace assay
