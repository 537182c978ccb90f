#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>

#include "harness/cli/cli.h"
#include "interpreter/value/file.h"
#include "reports/json.h"

namespace assay {
namespace {

using Words = std::vector<std::string>;

// @main of %x and %y, all of type !t, which returns %r.
std::string program(std::string_view body, std::string_view type = "tensor<4xf32>") {
  return concat("!t = ", type, "\nfunc.func @main(%x: !t, %y: !t) -> !t {\n", body, "\nreturn %r : !t\n}\n");
}

std::string binary(std::string_view op, std::string_view type = "tensor<4xf32>") {
  return program(concat("%r = \"", op, "\"(%x, %y) : (!t, !t) -> !t"), type);
}

class Diff : public testing::Test {
 protected:
  void TearDown() override { std::ignore = llvm::sys::fs::remove_directories(folder); }

  std::string saved(const std::string& name, std::string_view text) {
    writeFile(folder + name, text);
    return folder + name;
  }

  int assay(Words words) {
    output.clear();
    const auto keep = [&](std::string_view text) { output += text; };
    return runCli(std::move(words), {.out = keep, .err = keep});
  }

  int diff(std::string_view before, std::string_view after, Words flags = {}) {
    flags.insert(flags.begin(), {"diff", saved("before.mlir", before), saved("after.mlir", after)});
    return assay(std::move(flags));
  }

  testing::AssertionResult says(std::string_view text) const {
    return testing::AssertionResult(output.find(text) != std::string::npos) << output;
  }

  std::string folder =
      testing::TempDir() + "diff-" + testing::UnitTest::GetInstance()->current_test_info()->name() + "/";
  std::string output;
};

TEST_F(Diff, ComparesAcrossDialects) {
  EXPECT_EQ(diff(binary("tf.AddV2"), binary("stablehlo.add")), kExitSuccess);
  EXPECT_TRUE(says("@main: equivalent on "));
  EXPECT_EQ(diff(binary("tf.AddV2"), binary("stablehlo.subtract")), kExitFinding);
  EXPECT_TRUE(says("wrong value: result 0"));
}

TEST_F(Diff, ReassociationIsRoundingInEveryFloatType) {
  for (const char* type : {"tensor<f32>", "tensor<4xf64>", "tensor<4xf16>", "tensor<2xcomplex<f32>>"}) {
    const std::string before = program("%s = stablehlo.add %x, %y : !t\n%r = stablehlo.multiply %s, %x : !t", type);
    const std::string after = program(
        "%a = stablehlo.multiply %x, %x : !t\n%b = stablehlo.multiply %y, %x : !t\n%r = stablehlo.add %a, %b : !t",
        type);
    EXPECT_EQ(diff(before, after, {"--floats", "finite"}), kExitSuccess) << type << output;
    EXPECT_TRUE(says("within rounding")) << type;
  }
}

TEST_F(Diff, ATermTooSmallToShowMayComeBack) {
  const std::string before = program(R"(%one = stablehlo.constant dense<1.0> : !t
    %s = stablehlo.add %one, %x : !t
    %r = stablehlo.log %s : !t)");
  const Words inputs{"--input", "dense<1.0e-20> : tensor<4xf32>", "--input", "dense<1.0e-4> : tensor<4xf32>"};
  EXPECT_EQ(diff(before, program("%r = stablehlo.log_plus_one %x : !t"), inputs), kExitSuccess) << output;
  EXPECT_EQ(diff(before, program("%r = stablehlo.log_plus_one %y : !t"), inputs), kExitFinding) << output;
}

TEST_F(Diff, SpecialValuesFailUnlessFloatsAreFinite) {
  const std::string before = program("%s = stablehlo.multiply %x, %x : !t\n%r = stablehlo.sqrt %s : !t");
  const std::string after = program("%r = stablehlo.abs %x : !t");
  EXPECT_EQ(diff(before, after), kExitFinding);
  EXPECT_TRUE(says("needs a special input"));
  EXPECT_TRUE(says("--floats finite"));
  EXPECT_EQ(diff(before, after, {"--floats", "finite"}), kExitSuccess);
}

TEST_F(Diff, TakesAToleranceThatIsNotNegative) {
  const std::string before = program("%r = stablehlo.convert %x : !t");
  const std::string after = program("%c = stablehlo.constant dense<0.999> : !t\n%r = stablehlo.multiply %x, %c : !t");
  EXPECT_EQ(diff(before, after, {"--rtol", "1e-4"}), kExitFinding);
  EXPECT_EQ(diff(before, after, {"--rtol", "1e-2"}), kExitSuccess);
  EXPECT_EQ(diff(before, after, {"--atol", "-1"}), kExitUsage);
}

TEST_F(Diff, EverySeedFindsWhatNeedsANaNBesideANumber) {
  const std::string chosen = program(R"(%p = stablehlo.compare GE, %x, %y : (!t, !t) -> tensor<i1>
    %r = stablehlo.select %p, %x, %y : tensor<i1>, !t)",
                                     "tensor<f32>");
  for (int seed = 0; seed < 10; ++seed) {
    EXPECT_EQ(
        diff(binary("stablehlo.maximum", "tensor<f32>"), chosen, {"--floats", "ieee", "--seed", std::to_string(seed)}),
        kExitFinding)
        << seed;
  }
}

TEST_F(Diff, TinyElementsOfALargeHalfTensorAreNotSpecial) {
  const char* type = "tensor<30000xf16>";
  EXPECT_EQ(diff(binary("tf.AddV2", type), binary("tf.Sub", type)), kExitFinding);
  EXPECT_TRUE(says("wrong value"));
}

TEST_F(Diff, ADenormalOfBfloat16IsSpecial) {
  const auto signOf = [](const char* factor) {
    return program(concat("%c = stablehlo.constant dense<", factor, R"(> : !t
      %s = stablehlo.multiply %x, %c : !t
      %r = stablehlo.sign %s : !t)"),
                   "tensor<bf16>");
  };
  const Words inputs{"--input", "dense<1.0e-20> : tensor<bf16>", "--input", "dense<0.0> : tensor<bf16>"};
  EXPECT_NE(diff(signOf("1.0e-19"), signOf("0.0"), inputs), kExitFinding) << output;
  EXPECT_EQ(diff(signOf("1.0e-9"), signOf("0.0"), inputs), kExitFinding) << output;
}

TEST_F(Diff, AGivenNaNDoesNotExcuseAWrongValue) {
  const std::string input = "dense<[0x7FC00000, 1.0, 2.0, 3.0]> : tensor<4xf32>";
  EXPECT_EQ(diff(binary("tf.AddV2"), binary("tf.Mul"), {"--input", input, "--input", input}), kExitFinding);
}

TEST_F(Diff, AFlipByRoundingIsInconclusive) {
  const auto floored = [](std::string_view scaling) {
    return program(concat(scaling, "\n%r = stablehlo.floor %q : !t"));
  };
  const std::string before = floored("%q = stablehlo.divide %x, %y : !t");
  const std::string after = floored(
      "%one = stablehlo.constant dense<1.0> : !t\n%i = stablehlo.divide %one, %y : !t\n"
      "%q = stablehlo.multiply %x, %i : !t");
  const std::string input = "dense<41.0> : tensor<4xf32>";
  EXPECT_EQ(diff(before, after, {"--input", input, "--input", input}), kExitInconclusive) << output;
}

TEST_F(Diff, ATieIsNotRounding) {
  const auto chooser = [](std::string_view direction) {
    return program(concat("%p = stablehlo.compare ", direction, ", %x, %y : (!t, !t) -> tensor<4xi1>\n",
                          "%r = stablehlo.convert %p : (tensor<4xi1>) -> !t"));
  };
  EXPECT_EQ(diff(chooser("GT"), chooser("GE")), kExitFinding);
}

TEST_F(Diff, FindsWrappingProducts) {
  const std::string square = "%s = stablehlo.multiply %x, %x : !t\n";
  EXPECT_EQ(diff(program(square + "%r = stablehlo.abs %s : !t", "tensor<2xi8>"),
                 program(square + "%r = stablehlo.convert %s : !t", "tensor<2xi8>")),
            kExitFinding);
}

TEST_F(Diff, AnErrorIsFreeInBeforeAndAFindingInAfter) {
  const std::string raising = binary("tf.Div", "tensor<ui8>");
  const std::string total = binary("stablehlo.divide", "tensor<ui8>");
  EXPECT_EQ(diff(raising, total), kExitSuccess);
  EXPECT_EQ(diff(total, raising), kExitFinding);
  EXPECT_TRUE(says("new error"));
}

TEST_F(Diff, FindsANewUnspecifiedValue) {
  const std::string random = program(R"(%s = "tf.Shape"(%x) : (!t) -> tensor<1xi32>
    %r = "tf.RandomUniform"(%s) : (tensor<1xi32>) -> !t)");
  EXPECT_EQ(diff(binary("tf.AddV2"), random), kExitFinding);
  EXPECT_EQ(diff(random, binary("tf.AddV2")), kExitInconclusive);
}

TEST_F(Diff, FindsADeclaredShapeThatBecameFalse) {
  const auto through = [](std::string_view type) {
    return program(
        concat("%a = \"tf.Identity\"(%x) : (!t) -> ", type, "\n%r = \"tf.Identity\"(%a) : (", type, ") -> !t"),
        "tensor<?xf32>");
  };
  EXPECT_EQ(diff(through("tensor<*xf32>"), through("tensor<3xf32>")), kExitFinding);
  EXPECT_TRUE(says("false declared type"));
}

TEST_F(Diff, ComparesTheFinalStateAndWritesItAsACase) {
  const auto updating = [](std::string_view op) {
    return concat("!v = tensor<!tf_type.resource<tensor<f32>>>\nfunc.func @main(%v: !v, %x: tensor<f32>) {\n\"tf.", op,
                  "\"(%v, %x) : (!v, tensor<f32>) -> ()\nreturn\n}");
  };
  const std::string repro = folder + "repro.mlir";
  EXPECT_EQ(diff(updating("AssignAddVariableOp"), updating("AssignSubVariableOp"), {"--repro", repro}), kExitFinding);
  EXPECT_TRUE(says("the final value of input 0"));
  assay({"check", repro, "--report", folder + "report.json"});
  const reports::Report report = reports::reportFromJson(readFile(folder + "report.json"));
  EXPECT_EQ(report.count(reports::Status::pass), 1) << output;
  EXPECT_EQ(report.count(reports::Status::fail), 1) << output;
}

TEST_F(Diff, QuantizationNoiseIsNoFindingButAWrongOpIs) {
  const auto quantized = [](std::string_view op) {
    return "!q = tensor<4x!quant.uniform<i8:f32, 0.05>>\n" +
           program(concat(R"(
      %a = stablehlo.uniform_quantize %x : (!t) -> !q
      %b = stablehlo.uniform_quantize %y : (!t) -> !q
      %c = stablehlo.)",
                          op, " %a, %b : !q\n%r = stablehlo.uniform_dequantize %c : (!q) -> !t"));
  };
  EXPECT_EQ(diff(binary("stablehlo.add"), quantized("add")), kExitSuccess);
  EXPECT_TRUE(says("within quantization noise"));
  EXPECT_EQ(diff(binary("stablehlo.add"), quantized("subtract")), kExitFinding);
}

TEST_F(Diff, ActivationsThatAHybridOpQuantizesAreNoise) {
  const auto product = [](std::string_view weights, std::string_view type) {
    return program(concat(weights, R"(
      %b = "tfl.no_value"() {value} : () -> none
      %r = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false,
          weights_format = "DEFAULT"} : (!t, )",
                          type, ", none) -> !t"),
                   "tensor<2x2xf32>");
  };
  const auto hybrid = [&](std::string_view levels) {
    const std::string type = "tensor<2x2x!quant.uniform<i8:f32, 0.01>>";
    return product(concat("%w = \"tfl.pseudo_qconst\"() {qtype = ", type, ", value = dense<", levels,
                          "> : tensor<2x2xi8>} : () -> ", type),
                   type);
  };
  const std::string before = product("%w = arith.constant dense<[[1.27, -0.9], [0.3, 1.0]]> : !t", "!t");
  EXPECT_EQ(diff(before, hybrid("[[127, -90], [30, 100]]")), kExitSuccess) << output;
  EXPECT_EQ(diff(before, hybrid("[[127, 30], [-90, 100]]")), kExitFinding) << output;
}

TEST_F(Diff, NamesTheBranchesThatNoInputReached) {
  const std::string branching = program(R"(%p = stablehlo.constant dense<true> : tensor<i1>
    %r = "stablehlo.if"(%p) ({ stablehlo.return %x : !t }, {
      stablehlo.return %y : !t }) : (tensor<i1>) -> !t)");
  EXPECT_EQ(diff(branching, program("%r = stablehlo.convert %x : !t")), kExitSuccess);
  EXPECT_TRUE(says("never reached: a region of stablehlo.if (BEFORE line 5)"));
}

TEST_F(Diff, SpeaksOfBranchesOnlyWhereThereAreAny) {
  const std::string branching = program(R"(%p = stablehlo.compare GT, %x, %y : (!t, !t) -> tensor<i1>
    %r = "stablehlo.if"(%p) ({ stablehlo.return %x : !t }, { stablehlo.return %y : !t }) : (tensor<i1>) -> !t)",
                                        "tensor<f32>");
  const std::string maximum = binary("stablehlo.maximum", "tensor<f32>");
  EXPECT_EQ(diff(branching, maximum, {"--floats", "finite"}), kExitSuccess);
  EXPECT_TRUE(says("every branch was reached"));
  EXPECT_EQ(diff(binary("tf.AddV2"), binary("stablehlo.add")), kExitSuccess);
  EXPECT_FALSE(says("branch"));
}

TEST_F(Diff, NamesTheIslandsThatNoInputReached) {
  const std::string graph = program(R"(%r = tf_executor.graph {
      %trigger = tf_executor.ControlTrigger
      %p, %c0 = tf_executor.island(%trigger) wraps "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
      %no, %yes, %c1 = tf_executor.Switch %x, %p : (!t, tensor<i1>) -> (!t, !t, !tf_executor.control)
      %n, %c2 = tf_executor.island wraps "tf.Neg"(%no) : (!t) -> !t
      %m, %i, %c3 = tf_executor.Merge %n, %yes : !t
      tf_executor.fetch %m : !t
    })");
  EXPECT_EQ(diff(graph, program("%r = stablehlo.convert %x : !t")), kExitSuccess) << output;
  EXPECT_TRUE(says("never reached: a region of tf_executor.island (BEFORE line 7); sampled\n"));
}

TEST_F(Diff, ATermThatAHugeOneAbsorbsIsAFindingOnlyInAfter) {
  const std::string square = "%p = arith.mulf %x, %x : !t\n";
  const std::string after = program(square + "%s = arith.subf %p, %p : !t\n%r = arith.addf %s, %y : !t", "f32");
  const std::string before = program(square + "%s = arith.addf %p, %y : !t\n%r = arith.subf %s, %p : !t", "f32");
  const std::string twoTo63 = "dense<0x5F000000> : tensor<f32>";
  EXPECT_EQ(diff(before, after, {"--input", twoTo63, "--input", twoTo63}), kExitInconclusive) << output;
  const std::string twoTo30 = "dense<0x4E800000> : tensor<f32>";
  EXPECT_EQ(diff(after, before, {"--input", twoTo30, "--input", twoTo30}), kExitFinding) << output;
}

TEST_F(Diff, CallsOfFunctionsWithoutABodyShowADifferenceButNoEquivalence) {
  const auto calling = [](const char* first, const char* second, const char* op) {
    return "func.func private @f(f32) -> f32\n" +
           program(concat("%a = call @f(", first, ") : (!t) -> !t\n%b = call @f(", second,
                          ") : (!t) -> !t\n%r = arith.", op, " %a, %b : !t"),
                   "f32");
  };
  EXPECT_EQ(diff(calling("%x", "%y", "subf"), calling("%y", "%x", "subf")), kExitFinding) << output;
  EXPECT_EQ(diff(calling("%x", "%y", "addf"), calling("%y", "%x", "addf")), kExitUnsupported) << output;
  EXPECT_EQ(diff(calling("%x", "%y", "addf"), calling("%y", "%x", "addf"), {"--uninterpreted"}), kExitSuccess)
      << output;
}

TEST_F(Diff, AGlobalThatIsDefinedElsewhereIsAnInput) {
  const auto loading = [](const char* name, const char* start = "") {
    return concat(
        "memref.global @a : memref<i32>", start, "\nmemref.global @b : memref<i32>\n",
        program(concat("%m = memref.get_global ", name, " : memref<i32>\n%r = memref.load %m[] : memref<i32>"), "i32"));
  };
  EXPECT_EQ(diff(loading("@a"), loading("@a")), kExitSuccess) << output;
  EXPECT_EQ(diff(loading("@a"), loading("@b"), {"--repro", folder + "repro.mlir"}), kExitFinding) << output;
  EXPECT_EQ(assay({"check", folder + "repro.mlir"}), kExitFinding);
  EXPECT_TRUE(says("1 pass, 1 fail"));
  EXPECT_EQ(diff(loading("@a", " = uninitialized"), loading("@b")), kExitInconclusive) << output;
}

TEST_F(Diff, WithoutArithmeticRoundingExcusesNoInteger) {
  const std::string narrowed = program("%f = arith.sitofp %x : !t to f32\n%r = arith.fptosi %f : f32 to !t", "i32");
  EXPECT_EQ(diff(narrowed, program("%r = arith.andi %x, %x : !t", "i32")), kExitFinding) << output;
}

TEST_F(Diff, ANaNThatTheProgramSpellsOutIsCompared) {
  const std::string nan = "%n = arith.constant 0x7FC00000 : !t\n";
  EXPECT_EQ(diff(program(nan + "%s = arith.mulf %y, %n : !t\n%r = arith.addf %x, %s : !t", "f32"),
                 program(nan + "%r = arith.negf %n : !t", "f32")),
            kExitSuccess)
      << output;
}

TEST_F(Diff, UnknownOpsAreFunctionsOnRequest) {
  const std::string call = binary("tf.opA");
  const std::string swapped = program(R"(%r = "tf.opA"(%y, %x) : (!t, !t) -> !t)");
  const std::string unused = R"("tf.opB"(%x) : (!t) -> ()
    %r = "tf.opA"(%x, %y) : (!t, !t) -> !t)";
  EXPECT_EQ(diff(call, call), kExitUnsupported);
  EXPECT_EQ(diff(call, call, {"--uninterpreted"}), kExitSuccess);
  EXPECT_EQ(diff(call, swapped, {"--uninterpreted"}), kExitFinding);
  EXPECT_EQ(diff(call, binary("tf.AddV2"), {"--uninterpreted"}), kExitInconclusive);
  EXPECT_EQ(diff(program(unused), call, {"--uninterpreted"}), kExitFinding);
  EXPECT_TRUE(says("the number of calls of tf.opB is 0, was 1"));
}

TEST_F(Diff, SoAreFunctionsWithoutABody) {
  const auto calling = [](std::string_view call) {
    return program(concat("%r = call ", call, " : (!t) -> !t")) +
           "func.func private @f(!t) -> !t\nfunc.func private @g(!t) -> !t";
  };
  EXPECT_EQ(diff(calling("@f(%x)"), calling("@f(%x)")), kExitUnsupported);
  EXPECT_EQ(diff(calling("@f(%x)"), calling("@f(%x)"), {"--uninterpreted"}), kExitSuccess);
  EXPECT_EQ(diff(calling("@f(%x)"), calling("@f(%y)"), {"--uninterpreted"}), kExitFinding);
  EXPECT_EQ(diff(calling("@f(%x)"), calling("@g(%x)"), {"--uninterpreted"}), kExitFinding);
}

TEST_F(Diff, NamesTheFirstPassThatBreaksTheProgram) {
  const std::string path = saved("before.mlir", binary("tf.AddV2"));
  EXPECT_EQ(assay({"diff", path, "--pass", "cat", "--pass", "sed s/AddV2/Sub/", "--pass", "false"}), kExitFinding);
  EXPECT_TRUE(says("the first to break the program: pass 2 (sed s/AddV2/Sub/)"));
  EXPECT_EQ(assay({"diff", path, "--pass", "false"}), kExitUsage);
  EXPECT_EQ(assay({"diff", path, "--pass", "sh -c 'exit 77'"}), kExitUnsupported);
  EXPECT_EQ(assay({"diff", path}), kExitUsage);
}

TEST_F(Diff, TakesDumpsInNumericalOrder) {
  saved("dumps/1_import.mlir", binary("tf.AddV2"));
  saved("dumps/2_lower.mlir", binary("stablehlo.add"));
  saved("dumps/9_fold.mlir", binary("stablehlo.maximum"));
  saved("dumps/10_clean.mlir", binary("stablehlo.maximum"));
  EXPECT_EQ(assay({"diff", folder + "dumps"}), kExitFinding);
  EXPECT_TRUE(says("the first to break the program: " + folder + "dumps/9_fold.mlir"));
}

TEST_F(Diff, ATextTestBecomesASemanticOne) {
  const auto test = [&](std::string_view script) {
    return saved("test.mlir",
                 concat("// RUN: opt ", script, " %s | FileCheck %s\n// CHECK: return %r\n", binary("tf.AddV2")));
  };
  EXPECT_EQ(assay({"check", test("s/AddV2/Sub/"), "--tool", "opt=sed"}), kExitSuccess) << output;
  EXPECT_EQ(assay({"check", test("s/AddV2/Sub/"), "--tool", "opt=sed", "--diff"}), kExitFinding);
  EXPECT_TRUE(says("wrong value"));
  EXPECT_EQ(assay({"check", test("s/AddV2/Add/"), "--tool", "opt=sed", "--diff"}), kExitSuccess) << output;
}

}  // namespace
}  // namespace assay
