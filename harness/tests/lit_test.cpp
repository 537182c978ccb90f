// RUN lines. scripts/tests/lit holds them to the real lit; these are the rules that assay adds.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

// Lines of comment above a program that prints 3.
std::string withComments(const std::string& comments) { return comments + "\n" + binary("tf.FloorDiv", 2); }

class Lit : public Workspace {
 protected:
  Status statusWith(const std::string& comments, const std::string& flags = "") {
    return checkOne(withComments(comments), flags).status;
  }
};

TEST_F(Lit, RunsPipesContinuationsAndRedirections) {
  EXPECT_EQ(checkOne(withComments(R"(// RUN: assay print %s > %t && assay run - < %t \
// RUN:   | FileCheck %s --check-prefixes=A,B -DN=3 --match-full-lines
// RUN: not assay run %/s --entry absent 2>&1 | FileCheck %s --check-prefix ERROR
// A: dense<[[N]]> : tensor<i32>
// B-NOT: dense
// ERROR: no function @absent)"))
                .status,
            Status::pass)
      << out;
}

TEST_F(Lit, EveryCommandCounts) {
  const std::string flags =
      tool("fails", "echo fine; exit 1") + tool("dies", "kill -KILL $$") + tool("declines", "echo cannot >&2; exit 77");
  const auto statusOf = [&](const std::string& line) {
    return checkOne(withComments("// RUN: " + line +
                                 (line.find("FileCheck") == std::string::npos ? "" : "\n// CHECK: fine")),
                    flags)
        .status;
  };
  EXPECT_EQ(statusOf("not fails | FileCheck %s"), Status::pass);
  EXPECT_EQ(statusOf("fails | FileCheck %s"), Status::fail);
  EXPECT_EQ(statusOf("fails\n// RUN: assay run %s"), Status::fail);
  EXPECT_EQ(statusOf("assay run %s\n// RUN: fails"), Status::fail);
  EXPECT_EQ(statusOf("not assay run %s"), Status::fail);
  EXPECT_EQ(statusOf("not dies"), Status::fail);
  EXPECT_EQ(statusOf("not --crash dies"), Status::pass);
  EXPECT_EQ(statusOf("not declines"), Status::skipped);
  EXPECT_EQ(statusOf("fails | declines"), Status::fail);
  EXPECT_EQ(statusOf("assay run %s | FileCheck %s --check-prefix=UNWRITTEN"), Status::invalid);
  EXPECT_EQ(statusOf("assay run %s \\"), Status::invalid);
  EXPECT_EQ(statusOf("assay run %s\r"), Status::pass);
  EXPECT_EQ(statusOf("assay run %s\r// RUN: fails"), Status::invalid);
}

TEST_F(Lit, HonoursConditions) {
  const std::string passes = "// RUN: assay run %s\n";
  const std::string fails = "// RUN: not assay run %s\n";
  EXPECT_EQ(checkOne(withComments(fails + "// XFAIL: *")).status, Status::pass);
  EXPECT_EQ(checkOne(withComments(passes + "// XFAIL: *")).status, Status::fail);
  EXPECT_EQ(checkOne(withComments(fails + "// XFAIL: gpu")).status, Status::fail);
  EXPECT_EQ(checkOne(withComments(passes + "// REQUIRES: linux && gpu")).status, Status::skipped);
  EXPECT_EQ(checkOne(withComments(passes + "// REQUIRES: linux && gpu"), "--feature gpu").status, Status::pass);
  EXPECT_EQ(checkOne(withComments(passes + "// UNSUPPORTED: gpu, !(tpu || gpu)")).status, Status::skipped);
  EXPECT_EQ(checkOne(withComments("// RUN: broken\n// XFAIL: *"), tool("broken", "exit 127")).status, Status::invalid);
}

TEST_F(Lit, AnUnsupportedOpIsNotTheFailureThatIsAskedFor) {
  const std::string program = binary("tf.Unheard", 0);
  EXPECT_EQ(checkOne("// RUN: not assay run %s\n" + program).status, Status::unsupported);
  EXPECT_EQ(checkOne("// RUN: not assay run %s 2> /dev/null\n" + program).status, Status::unsupported);
  EXPECT_EQ(checkOne("// RUN: assay run %s\n// XFAIL: *\n" + program).status, Status::unsupported);
  EXPECT_EQ(checkOne("// RUN: assay run %s -verify-diagnostics\n// expected-error@+4 {{Unheard}}\n" + program).status,
            Status::unsupported);
  EXPECT_EQ(checkOne("// RUN: not assay run %s 2>&1 | FileCheck %s\n// CHECK: not supported\n" + program).status,
            Status::pass);
}

TEST_F(Lit, ACaseWhoseToolIsAbsentIsSkippedAndStartsNothing) {
  const CaseResult result =
      checkOne(withComments("// RUN: mark\n// RUN: not touch touched"), tool("mark", "touch marked"));
  EXPECT_EQ(result.status, Status::skipped);
  EXPECT_EQ(result.reason, "needs --tool touch=COMMAND");
  EXPECT_FALSE(exists("marked") || exists("touched"));
  EXPECT_EQ(checkOne(withComments("// RUN: ./mark"), "--tool mark=./mark").status, Status::skipped);
  EXPECT_EQ(assay("check a.mlir --tool mark=./absent"), 2);
}

TEST_F(Lit, NoShellReadsALine) {
  const std::string flags = tool("show", R"(printf '[%s]' "$@")");
  EXPECT_EQ(checkOne("// RUN: show '$HOME' '*' ~ 'a;  b' | FileCheck %s --strict-whitespace\n"
                     "// CHECK: [$HOME][*][~][a;  b]",
                     flags)
                .status,
            Status::pass)
      << out;
  for (const char* line : {"show $(touch made)", "show `touch made`", "(touch made)", "show & touch made"})
    EXPECT_EQ(checkOne(concat("// RUN: ", line), flags).status, Status::unsupported) << line;
  write("b; touch made.mlir", withComments("// RUN: assay run %s"));
  EXPECT_EQ(assay("check 'b; touch made.mlir'"), 0);
  EXPECT_EQ(assay("check a.mlir --tool 'show=./show; touch made'"), 2);
  EXPECT_FALSE(exists("made") || exists("made.mlir"));
}

TEST_F(Lit, WritesStayUnderTheScratchFolder) {
  environment["TMPDIR"] = path("");
  for (const char* ending : {"> made", "2>> made", "> %S/made", "> %T/../../made", "&& rm a.mlir", "&& mkdir made",
                             "--trace made", "--output-dir made"}) {
    const CaseResult result = checkOne(withComments(concat("// RUN: assay run %s ", ending)));
    EXPECT_CONTAINS(result.reason, "can write only to %t");
  }
  EXPECT_CONTAINS(checkOne(withComments("// RUN: assay check %s --report made")).reason, "not assay check");
  EXPECT_FALSE(exists("made"));
  EXPECT_EQ(checkOne(withComments("// RUN: assay run %s --output-dir %t --trace %t.json > /dev/null")).status,
            Status::pass);
  for (const auto& entry : std::filesystem::directory_iterator(path(""))) EXPECT_FALSE(entry.is_directory()) << entry;
}

TEST_F(Lit, ExpandsBranchesDefinitionsAndLines) {
  const std::string script = R"(// DEFINE: %{want} = 3
// DEFINE: %{check} = FileCheck %s -DN=%{want}
// RUN: %if gpu %{ absent %} %else %{ assay run %s %} | %{check}
// REDEFINE: %{want} = 7
// RUN: echo 'dense<%(line+2)>' | %{check}
// CHECK: dense<[[N]]>)";
  EXPECT_EQ(statusWith(script), Status::pass) << out;
  EXPECT_EQ(statusWith("//\n" + script), Status::fail);
  EXPECT_EQ(statusWith(script, "--feature gpu"), Status::skipped);
  EXPECT_EQ(statusWith("// RUN: assay run %s\n// ALSO_RUN: not assay run %s"), Status::fail);
  EXPECT_EQ(statusWith("// RUN: assay run %s\n// For one BACKEND.\n// RUN: not assay run %s"), Status::invalid);
}

TEST_F(Lit, WhatIsLackingIsUnsupported) {
  for (const char* line : {"echo $HOME", "echo \"${HOME}\"", "echo %{unheard}", "%python %s", "assay run %s %flags",
                           "assay run %source", "export A=1", "env -i echo", "cd %S", "cat -v %s", "echo 3> %t"})
    EXPECT_EQ(statusWith(concat("// RUN: ", line)), Status::unsupported) << line;
  EXPECT_EQ(
      statusWith("// RUN: assay run %s | FileCheck %s --implicit-check-not=%0 --implicit-check-not %cst\n// CHECK: 3"),
      Status::pass);
}

TEST_F(Lit, OnlyTheProgramsOwnFailureIsExpected) {
  for (const std::string command : {"assay run %s --inptu 1", "assay run %t.absent", "assay run %s --entry absent",
                                    "assay run %s --input 'dense<1> : tensor<i32>'", "assay run %s --input 1,2",
                                    "FileCheck %s --input-file %s --check-prefix=ABSENT", "cat %t.absent"}) {
    EXPECT_EQ(statusWith("// RUN: not " + command), Status::invalid) << command;
    EXPECT_EQ(statusWith("// RUN: " + command + "\n// XFAIL: *"), Status::invalid) << command;
    EXPECT_EQ(statusWith("// RUN: " + command + " || :"), Status::invalid) << command;
  }
  const std::string limited = "// RUN: not assay run %s --max-steps 1 2>&1 | FileCheck %s\n";
  EXPECT_EQ(statusWith(limited + "// CHECK: error:"), Status::limit);
  EXPECT_EQ(statusWith(limited + "// CHECK: exceeds the limit"), Status::pass);
  EXPECT_EQ(statusWith("// RUN: : | FileCheck %s\n// CHECK: 3\n// XFAIL: *"), Status::fail);
  EXPECT_EQ(checkOne("// RUN: not assay run %s\n" + binary("tf.FloorDiv", 0)).status, Status::pass);
  EXPECT_EQ(checkOne("// RUN: not assay run %s\nfunc.func @main(").status, Status::pass);
}

// The messages are those of mlir-opt 22.
TEST_F(Lit, AToolsWrongCommandLineIsNotTheFailureThatIsAskedFor) {
  const std::string flags = tool("opt", R"(echo "$1" >&2; exit 1)");
  for (const std::string message :
       {"opt: Unknown command line argument '--foo'.  Try: 'opt --help'",
        "opt: Too many positional arguments specified!",
        "opt: for the --verify-diagnostics option: Cannot find option named 'zz'!",
        "cannot open input file 'a.mlri': No such file or directory",
        "<unknown>:0: error: MLIR Textual PassPipeline Parser:1:1: error: 'foo' does not refer to a registered pass",
        "<unknown>:0: error: <Pass-Options-Parser>: no such option foo"}) {
    EXPECT_EQ(statusWith("// RUN: not opt \"" + message + "\"", flags), Status::invalid) << message;
  }
  const std::string line = "// RUN: not opt 'error: <Pass-Options-Parser>: no such option' 2>&1 | FileCheck %s\n";
  EXPECT_EQ(statusWith(line + "// CHECK: error:", flags), Status::invalid);
  EXPECT_EQ(statusWith(line + "// CHECK: no such option", flags), Status::pass);
  EXPECT_EQ(statusWith("// RUN: not opt 'a.mlir:1:1: error: it is wrong'", flags), Status::pass);
}

TEST_F(Lit, OnlyAConditionExcusesASkip) {
  EXPECT_TRUE(checkOne("// RUN: absent\n// REQUIRES: gpu").excused);
  EXPECT_FALSE(checkOne("// RUN: absent").excused);
  EXPECT_FALSE(checkOne("// RUN: declines", tool("declines", "exit 77")).excused);
}

TEST_F(Lit, ADeadDirectiveIsAnError) {
  const CaseResult result = checkOne(withComments("// RUN: assay run %s | FileCheck %s\n// CHECK: 3\n// CHECK-NEXT 4"));
  EXPECT_EQ(result.status, Status::invalid);
  EXPECT_EQ(result.reason, "dead directive: CHECK-NEXT lacks its colon");
  EXPECT_EQ(result.line, 3);
  EXPECT_EQ(statusWith("// RUN: assay run %s %if gpu %{ | FileCheck %s --check-prefix=GPU %}\n// GPU-NOT: 3"),
            Status::pass);
  write("a.mlir", "// RUN assay run %s | FileCheck %s\n// CHECK: 3\n" + negation("f"));
  EXPECT_EQ(assay("check a.mlir"), 1);
  EXPECT_CONTAINS(out, "2 cases: 1 pass, 1 invalid");
}

TEST_F(Lit, AFileWithoutCodeIsInvalid) {
  EXPECT_EQ(checkOne("").status, Status::invalid);
  EXPECT_EQ(checkOne("\n// Nothing yet.\n").status, Status::invalid);
}

TEST_F(Lit, AStringConstantIsOnlyText) {
  for (const char* text : {"a; RUN: b", "a // RUN: b", "a // ----- b", "see check.eq", "XFAIL: *", "// CHECK: absent",
                           "// expected-error {{absent}}"}) {
    const std::string value = concat("dense<\"", text, "\"> : tensor<!tf_type.string>");
    const std::string program = concat("func.func @f() -> (tensor<!tf_type.string> {assay.expect = ", value,
                                       "}) {\n  %0 = \"tf.Const\"() {value = ", value,
                                       "} : () -> tensor<!tf_type.string>\n  return %0 : tensor<!tf_type.string>\n}\n");
    EXPECT_EQ(checkOne(program).status, Status::pass) << text;
    write("a.mlir",
          "// RUN: assay run %s -split-input-file -verify-diagnostics | FileCheck %s\n// CHECK: dense\n" + program);
    EXPECT_EQ(assay("check a.mlir"), 0) << text << out;
  }
}

}  // namespace
}  // namespace assay
