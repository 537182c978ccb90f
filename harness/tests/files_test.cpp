// Files as users have them give the clean file's result, or a message that names the cause.
#include <llvm/Support/Base64.h>

#include "harness/tests/parser_targets.h"
#include "harness/tests/workspace.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

using namespace std::string_literals;

// From mlir-opt 22: a tf.Const whose property `value` is a dense_resource, aligned to 64 bytes.
constexpr const char* kResourceBytecode =
    "TUzvUg1NTElSMjIuMS44AAEfBwEFCQkBAw8DBQcTBQMVAx8NBwENBwsLEwsPAQcTEw8CMx8NAwUNAwMJCwUPIQEBGwMJBQUBAwEB"
    "AgIEQQUBUAEBBwQxAwEFA1ABAwcEHQMDCQdCAQUDAQUEAQMBBg0BAQMRkQCFkYHLy8vLy8uBEcvLy8vLy8vLy8vLy8vLy8vLy8vL"
    "y8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vLy8vL/////wIAAAAAfRMLDQsNDw8HCxFidWlsdGluAGZ1bmMA"
    "dGYAbW9kdWxlAHJldHVybgBDb25zdABtYWluAHZhbHVlAGJsb2IACBsHBQEBDQEDAQEFAQMH";

// From jaxlib 0.10.2: a stablehlo.iota, whose property is in StableHLO's own encoding.
constexpr const char* kStablehloBytecode =
    "TUzvUg1NTElSMjMuMC4wZ2l0AAEfBwEFCQkBAw8DBQcTBQMXAx0JCQEJBwsLDwEJExMPDwItHw0DBQ0RBwEbAwkFBQEDAQECAgEC"
    "BARBBQFQAQEHBDEDAQUDUAEDBwQdAwMJB0IBBQMBBQQBAwEGAwEFAQBvDwsLDw8VCxFidWlsdGluAGZ1bmMAc3RhYmxlaGxvAG1v"
    "ZHVsZQByZXR1cm4AaW90YQBtYWluAAgbBwUBAQ0BAwEBBQEDBw==";

constexpr const char* kPrinted = "dense<[-1, 2]> : tensor<2xi32>\n";

constexpr const char* kNegation = R"(func.func @main() -> tensor<2xi32> {
  %0 = "tf.Const"() {value = dense<[1, -2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = "tf.Neg"(%0) : (tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}
)";

std::string decoded(const char* base64) {
  std::vector<char> bytes;
  llvm::cantFail(llvm::decodeBase64(base64, bytes));
  return {bytes.begin(), bytes.end()};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string banner(std::string_view pass) { return concat("// -----// IR Dump After ", pass, " //----- //\n"); }

// @f applies the op.
std::string callee(std::string_view op) {
  return concat("func.func private @f(%x: tensor<2xi32>) -> tensor<2xi32> {\n  %0 = \"", op,
                "\"(%x) : (tensor<2xi32>) -> tensor<2xi32>\n  return %0 : tensor<2xi32>\n}\n");
}

std::string caller() { return replaced(kNegation, "\"tf.Neg\"", "call @f"); }

std::string moduleDump(std::string_view op) {
  return "#loc1 = loc(\"a.py\":1:2)\nmodule {" + replaced("\n" + caller() + callee(op), "\n", "\n  ") +
         "\n} loc(#loc)\n#loc = loc(#loc1)\n\n";
}

class Files : public Workspace {
 protected:
  std::string printed(const std::string& text, const std::string& name = "a.mlir") {
    write(name, text);
    EXPECT_EQ(assay("run " + shellQuoted(name)), 0) << err;
    return out;
  }

  std::string refusal(const std::string& text, int code = 2, const std::string& name = "a.mlir") {
    write(name, text);
    EXPECT_EQ(assay("run " + name), code) << err;
    EXPECT_TRUE(err.starts_with(name + ":")) << err;
    return err;
  }

  // Of a folder that expects kNegation's result.
  CaseResult checkFolder(const std::string& settings, const std::string& output) {
    write("case/program.mlir", kNegation);
    write("case/case.json", settings);
    write("case/output_0.npy", output);
    assay("check case --report report.json");
    return report().cases.at(0);
  }

  const std::string expected = encodeNpy(ir::parseLiteral(kPrinted));
};

TEST_F(Files, TextIsReadHoweverItWasSaved) {
  EXPECT_EQ(printed(replaced(kNegation, "\n", "\r\n")), kPrinted);
  EXPECT_EQ(printed("\xEF\xBB\xBF"s + kNegation), kPrinted);
  EXPECT_EQ(printed("// na\u00EFve \u65E5\u672C, and Latin-1: \xE9\n"s + kNegation, "\u65E5\u672C (2)/\u00E9.mlir"),
            kPrinted);
}

TEST_F(Files, CasesAreFoundHoweverTheyWereSaved) {
  const std::string text = "// RUN: assay run %s --entry f | FileCheck %s\n// CHECK: dense<-1>\n" + negation("f") +
                           "// -----\n" + negation("g", 5);
  write("\u00E9/A.MLIR", "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"));
  EXPECT_EQ(assay("check \u00E9"), 1);
  EXPECT_CONTAINS(out, "3 cases: 2 pass, 1 fail");
  EXPECT_EQ(assay("check \u00E9 --baseline baseline --update-baseline"), 0);
  write("baseline", "\xEF\xBB\xBF" + replaced(read("baseline"), "\n", "\r\n"));
  EXPECT_EQ(assay("check \u00E9 --baseline baseline"), 0) << out << err;
}

TEST_F(Files, ErrorsPointIntoTheTextAndNotAtItsLocations) {
  const std::string located = replaced(kNegation, "-> tensor<2xi32>\n", "-> tensor<2xi32> loc(#b)\n") +
                              "#a = loc(\"model.py\":70:1)\n#b = loc(callsite(\"f\"(#a) at #a))\n";
  EXPECT_EQ(printed(located), kPrinted);
  EXPECT_CONTAINS(refusal(replaced(located, "tf.Neg", "tf.Unheard"), 3), "a.mlir:3:8: error");
}

TEST_F(Files, ResourcesAreReadFromTextAndBytecode) {
  const std::string text = replaced(kNegation, "dense<[1, -2]>", "dense_resource<blob>");
  EXPECT_EQ(printed(text + R"({-# dialect_resources: {builtin: {blob: "0x0400000001000000FEFFFFFF"}} #-})"), kPrinted);
  EXPECT_CONTAINS(refusal(replaced(text, "blob", "__elided__")), "elided when the program was printed");
  EXPECT_EQ(printed(decoded(kResourceBytecode)), kPrinted);
}

TEST_F(Files, DamagedBytecodeOnWhichMlirWouldLoopIsRefused) {
  std::string bytes = decoded(kResourceBytecode);
  bytes[73] = 3;
  write("a.mlirbc", bytes);
  EXPECT_EQ(assay("print a.mlirbc"), 2);
  EXPECT_CONTAINS(err, "the bytecode is corrupt");
}

TEST_F(Files, BytecodeWithMoreTypesThanItCountsIsRefused) {
  std::string bytes = decoded(kResourceBytecode);
  bytes[36] = 3;  // one type of three; MLIR would write the others past its table
  write("a.mlirbc", bytes);
  EXPECT_EQ(assay("print a.mlirbc"), 2);
  EXPECT_CONTAINS(err, "more attributes or types than it says");
}

TEST_F(Files, OlderAttributesAreRead) {
  const std::string text = R"(func.func @main() -> tensor<2xi32> {
    %0 = "tf.Const"() {dtype = "tfdtype$DT_INT32", value = dense<[-1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "tf.EnsureShape"(%0) {T = "tfdtype$DT_INT32", shape = "tfshape$SHAPE"} : (tensor<2xi32>) -> tensor<2xi32>
    return %1 : tensor<2xi32>
  })";
  for (const char* shape : {"dim { size: 2 }", "dim { size: -1 }", "unknown_rank: true"})
    EXPECT_EQ(printed(replaced(text, "SHAPE", shape)), kPrinted);
  for (const char* shape : {"", "dim { }", "dim { size: 2 } dim { size: 1 }"})
    refusal(replaced(text, "SHAPE", shape), 1);
  EXPECT_CONTAINS(refusal(replaced(text, "SHAPE", "dim { size = 2 }")), "must be a shape");
}

TEST_F(Files, ALogStandsForTheProgramAfterItsLastPass) {
  const std::string first = banner("A (a)") + moduleDump("tf.Abs");
  const std::string warning = "a.mlir:3:4: warning: unused\n  %0 = \"tf.Abs\"(%x)\n       ^\n";
  for (const std::string& log : {
           banner("A (a)") + kNegation,
           banner("A (a)") + caller() + "\n// A remark.\n" + callee("tf.Neg"),
           "Running passes\n" + first + warning + banner("B (b)") + moduleDump("tf.Neg") + "Stack dump:\n #0 0x1\n",
           first + banner("B (b)") + callee("tf.Sign") + "\n" + banner("C (c)") + callee("tf.Neg"),
           banner("A (a)") + callee("tf.Abs") + "\n" + banner("A (a)") + caller() + "\n" + banner("B (b)") +
               callee("tf.Neg"),
           first + moduleDump("tf.Neg"),
           banner("A (a)") + caller() + "\n#a = 1\n\n" + warning + callee("tf.Neg"),
           first + warning + moduleDump("tf.Neg"),
           replaced(first + banner("B (b)") + callee("tf.Neg"), "\n", "\r\n"),
       }) {
    EXPECT_EQ(printed(log), kPrinted) << log;
  }
  EXPECT_CONTAINS(refusal(first + banner("B (b)") + callee("tf.Unheard"), 3), "a.mlir:19:8: error");
  EXPECT_CONTAINS(refusal(first + banner("B (b)") + replaced(callee("tf.Neg"), "@f", "@g")),
                  "-mlir-print-ir-module-scope");
}

TEST_F(Files, DiffNamesThePassOfALogThatBreaksTheProgram) {
  write("log", banner("A (a)") + moduleDump("tf.Neg") + banner("B (b)") + callee("tf.Neg") + "\n" + banner("C (c)") +
                   callee("tf.Abs") + "\n" + banner("D (d)") + moduleDump("tf.Abs"));
  EXPECT_EQ(assay("diff log"), 1) << err;
  EXPECT_CONTAINS(out, "the first to break the program: dump 3 (IR Dump After C (c))");
}

TEST_F(Files, WhatIsNotAProgramIsNamed) {
  EXPECT_CONTAINS(refusal("\xFF\xFE"
                          "f\0u\0"s),
                  "UTF-16; save it as UTF-8");
  EXPECT_CONTAINS(refusal("f\0u\0"s), "save text as UTF-8");
  EXPECT_CONTAINS(refusal("\x1C\0\0\0TFL3\0\0"s, 2, "a.tflite"), "TFLite model is cut short");
  EXPECT_CONTAINS(refusal(expected), "a .npy array");
  EXPECT_CONTAINS(refusal("\x1F\x8B\x08\0"s), "unpack it");
  EXPECT_CONTAINS(refusal("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
  EXPECT_CONTAINS(refusal(replaced(decoded(kStablehloBytecode), "stablehlo", "elsewhere"), 3), "print it as text");
  for (const char* text : {"module { vhlo.func_v1 @main() -> () {} }", "\"vhlo.func_v1\"() : () -> ()"})
    EXPECT_CONTAINS(refusal(text, 3), "give the portable artifact");
}

TEST_F(Files, WhatComesWithPastingIsNamed) {
  EXPECT_CONTAINS(refusal(replaced(kNegation, "%1 =", "%1\u00A0=")), "a.mlir:3:5: error: this is a no-break space");
  EXPECT_CONTAINS(refusal(replaced(kNegation, "\"tf.Neg\"", "\u201Ctf.Neg\u201D")), "a curly quote");
  EXPECT_CONTAINS(refusal("```mlir\n"s + kNegation), "a Markdown fence");
  const CaseResult result = checkOne("// RUN: assay\u00A0run %s\n"s + kNegation);
  EXPECT_EQ(result.status, Status::invalid);
  EXPECT_CONTAINS(result.reason, "a no-break space");
}

TEST_F(Files, AFolderNamesWhatIsWrongWithItsFiles) {
  EXPECT_EQ(checkFolder("\xEF\xBB\xBF{\r\n\"rtol\": null, \"atol\": 0}\r\n", expected).status, Status::pass);
  EXPECT_EQ(checkFolder(R"({"rtol": "1e-5"})", expected).reason, "\"rtol\" must be a number");
  EXPECT_CONTAINS(checkFolder("{\n\"rtol\": 0,}", expected).reason, "line 2, column 11");
  EXPECT_CONTAINS(checkFolder("\xFF\xFE{\0}\0"s, expected).reason, "save it as UTF-8");
  EXPECT_CONTAINS(checkFolder("{}", replaced(expected, "'<i4'", "'|O' ")).reason, "pickled objects; save strings with");
  EXPECT_CONTAINS(checkFolder("{}", "\x80\x04").reason, "a pickle; ");
  EXPECT_CONTAINS(checkFolder("{}", "PK\3\4").reason, "a .npz archive; ");
}

// The libFuzzer targets, briefly and without it.
TEST(Parsers, TakeTheirSeedsAndRefuseCleanlyWhatIsCutFromThem) {
  for (const ParserTarget& target : parserTargets()) {
    const std::vector<std::string> seeds = target.seeds();
    EXPECT_GT(std::ranges::count_if(seeds, [&](const std::string& seed) { return target.accepts(seed); }),
              std::ssize(seeds) / 2)
        << target.name;
    for (const std::string& seed : seeds) {
      for (size_t cut = 1; cut < 8; ++cut)
        EXPECT_NO_THROW(target.accepts(seed.substr(0, seed.size() * cut / 8))) << seed;
    }
  }
}

}  // namespace
}  // namespace assay
