// What the command line tells a user who does not know it yet.
#include "harness/cli/cli.h"

#include <llvm/ADT/StringExtras.h>

#include "harness/tests/workspace.h"

namespace assay {
namespace {

using Cli = Workspace;

TEST_F(Cli, PrintsItsVersion) {
  EXPECT_EQ(assay("--version"), 0);
  EXPECT_EQ(out, concat("assay ", ASSAY_VERSION, "\n"));
}

TEST_F(Cli, EveryCommandHasAnExampleThatParses) {
  ASSERT_EQ(assay("--help"), 0);
  const std::string overview = out;
  int commands = 0;
  for (const llvm::StringRef row : llvm::split(llvm::StringRef(overview).split("Commands:\n").second, '\n')) {
    if (row.empty()) break;
    const std::string command = row.trim().split(' ').first.str();
    ASSERT_EQ(assay(command + " --help"), 0) << command;
    const std::string example = llvm::StringRef(out).split("Example: assay ").second.trim().str();
    EXPECT_CONTAINS(overview, example);
    // Its files are absent, and its engine must not start, so the example goes only as far as a flag that is unknown.
    EXPECT_EQ(assay(example + " --unheard"), kExitUsage);
    EXPECT_CONTAINS(err, "there is no flag --unheard;");
    ++commands;
  }
  EXPECT_GE(commands, 9);
}

TEST_F(Cli, SuggestsACommandOrFlag) {
  for (const auto& [line, meant] : {std::pair("chekc a", "check"),
                                    {"rnu a", "run"},
                                    {"--verison", "--version"},
                                    {"run a --inptu 1", "--input"},
                                    {"run a -entry=f", "--entry"},
                                    {"run a --output x", "--output-dir"},
                                    {"reduce a --ouput b", "--output"}}) {
    EXPECT_EQ(assay(line), kExitUsage) << line;
    EXPECT_CONTAINS(err, concat("; did you mean ", meant, "?"));
  }
  EXPECT_EQ(assay("run a --colour"), kExitUsage);
  EXPECT_EQ(err, "assay: error: there is no flag --colour; see assay run --help\n");
}

TEST_F(Cli, SuggestsAFunction) {
  write("a.mlir", negation("negate") + negation("other"));
  EXPECT_EQ(assay("run a.mlir --entry negat"), kExitUsage);
  EXPECT_CONTAINS(err, "no function @negat; did you mean @negate?");
  EXPECT_EQ(assay("run a.mlir --entry f"), kExitUsage);
  EXPECT_CONTAINS(err, "It has @negate, @other");
  write("b.mlir", "func.func @main() {\n  call @mian() : () -> ()\n  return\n}\n");
  EXPECT_EQ(assay("run b.mlir"), kExitUsage);
  EXPECT_CONTAINS(err, "no function @mian; did you mean @main?");
}

TEST_F(Cli, SuggestsAnOp) {
  for (const auto& [typed, meant] :
       {std::pair("tf.neg", "tf.Neg"), {"tf.FlorDiv", "tf.FloorDiv"}, {"stablhlo.negate", "stablehlo.negate"}}) {
    const CaseResult result = checkOne(negation("f", -1, typed));
    EXPECT_EQ(result.status, Status::unsupported);
    EXPECT_CONTAINS(result.detail, concat("did you mean ", meant, "?"));
  }
  write("b.mlir", "func.func @main(%x: tensor<i32>) {\n  %0 = stablehlo.negat %x : tensor<i32>\n  return\n}\n");
  EXPECT_EQ(assay("run b.mlir"), kExitUnsupported);
  EXPECT_CONTAINS(err, "did you mean stablehlo.negate?");
  EXPECT_EQ(checkOne(negation("f", -1, "tf.Unheard")).detail.find("did you mean"), std::string::npos);
}

TEST_F(Cli, SaysWhyAGateIsRedOrCannotStart) {
  write("a.mlir", binary("tf.AddV2", 1));
  EXPECT_EQ(assay("check a.mlir"), kExitFinding);
  EXPECT_CONTAINS(err, "every case was skipped");
  EXPECT_EQ(assay("check a.mlir --baseline absent"), kExitUsage);
  EXPECT_CONTAINS(err, "--update-baseline creates it");
}

TEST_F(Cli, ARunLineCannotSetAVariable) {
  const std::string flag = tool("mark", "touch ran");
  for (const char* line : {"LD_PRELOAD=x.so mark", "env LD_PRELOAD=x.so mark", "not LD_PRELOAD= mark"}) {
    EXPECT_EQ(checkOne(concat("// RUN: ", line)).reason, "needs --tool mark=COMMAND");
    const CaseResult result = checkOne(concat("// RUN: ", line), flag);
    EXPECT_EQ(result.status, Status::unsupported);
    EXPECT_CONTAINS(result.reason, "cannot set LD_PRELOAD");
  }
  EXPECT_FALSE(exists("ran"));
  EXPECT_EQ(checkOne("// RUN: FILECHECK_OPTS= mark", flag).status, Status::pass);
}

}  // namespace
}  // namespace assay
