// What the gate must notice: losses from a baseline, tests that go unjudged, and runs that cannot be reported.
#include <algorithm>
#include <set>

#include "harness/tests/workspace.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

constexpr const char* kSplit = "// -----\n";

class Gates : public Workspace {
 protected:
  // JUnit must agree with the exit code.
  int check(const std::string& arguments) {
    const int code = assay("check " + arguments + " --junit junit.xml --report report.json");
    EXPECT_EQ(read("junit.xml").find(R"(failures="0" errors="0")") == std::string::npos, code != 0) << out << err;
    return code;
  }

  std::set<std::string> idsOf(const std::string& arguments) {
    check(arguments);
    std::set<std::string> ids;
    for (const CaseResult& result : report().cases) EXPECT_TRUE(ids.insert(result.id).second) << result.id;
    return ids;
  }
};

class Baselines : public Gates {
 protected:
  void record(const std::string& text) {
    write("tests/a.mlir", text);
    ASSERT_EQ(assay("check tests --baseline baseline --update-baseline"), 0) << err;
  }

  int compare(const std::string& text) {
    write("tests/a.mlir", text);
    return check("tests --baseline baseline");
  }
};

using Discovery = Gates;
using Expectations = Gates;

TEST_F(Baselines, AnyChangeIsRedAndComesFirst) {
  const std::string steady = negation("steady");
  record(steady + negation("good") + negation("bad", 0));
  EXPECT_EQ(compare("// A new line.\n" + steady + negation("bad", 0) + negation("good")), 0);
  EXPECT_EQ(compare(steady + negation("good") + negation("new") + negation("bad", 0)), 0);
  EXPECT_CONTAINS(err, "does not list 1 passing case");
  for (const auto& [text, change] : std::map<std::string, std::string>{
           {negation("good", 0) + negation("bad", 0), "pass -> fail: tests/a.mlir::@good"},
           {negation("bad", 0), "pass -> vanished: tests/a.mlir::@good"},
           {negation("good") + negation("bad"), "fail -> pass: tests/a.mlir::@bad"},
           {negation("good") + negation("bad", 0, "tf.Unheard"), "fail -> unsupported: tests/a.mlir::@bad"},
           {negation("good") + negation("bad", 0, "tf.Abs"), "fail -> fail in another way: tests/a.mlir::@bad"},
           {negation("good") + negation("bad", 0) + negation("new", 0, "tf.Abs"),
            "unlisted -> fail: tests/a.mlir::@new"},
           {negation("good"), "fail -> vanished: tests/a.mlir::@bad"}}) {
    EXPECT_EQ(compare(steady + text), 1);
    EXPECT_TRUE(out.starts_with("1 change from the baseline:\n  " + change)) << out;
  }
}

TEST_F(Baselines, AnotherDirectiveOrResultIsAnotherWayToFail) {
  const auto lit = [](int first, int second) {
    return concat("// RUN: assay run %s | FileCheck %s\n// CHECK: dense<", first, ">\n// CHECK-SAME: i", second, "\n",
                  binary("tf.FloorDiv", 2));
  };
  const auto twoResults = [](int second) {
    return concat(
        "func.func @f(%x: i32 {assay.input = 1 : i32}) -> (i32 {assay.expect = 0 : i32}, i32 {assay.expect = ", second,
        " : i32}) {\n  return %x, %x : i32, i32\n}\n");
  };
  write("tests/b.mlir", negation("good"));
  record(lit(4, 32));
  EXPECT_EQ(compare("// Moved down.\n" + lit(4, 32)), 0);
  EXPECT_EQ(assay("check " + path("tests") + " --baseline baseline"), 0) << out;
  EXPECT_EQ(compare(lit(5, 32)), 1);
  record(twoResults(1));
  EXPECT_EQ(compare(twoResults(2)), 1);
}

TEST_F(Baselines, AStarAdmitsAnyMannerAndStays) {
  write("baseline", "# assay baseline, format 2\nfail tests/a.mlir::@bad | *\n");
  record(negation("good") + negation("bad", 0));
  EXPECT_EQ(compare(negation("good") + negation("bad", 7)), 0);
}

TEST_F(Baselines, ACaseThatStopsRunningIsAChange) {
  write("tests/b.mlir", negation("good"));
  const std::string test = "// RUN: assay run %s\n" + binary("tf.FloorDiv", 2);
  record(test);
  EXPECT_EQ(compare("// REQUIRES: gpu\n" + test), 1);
  EXPECT_EQ(compare(binary("tf.FloorDiv", 2)), 1);
  EXPECT_EQ(check("tests/b.mlir --baseline baseline"), 1);
  EXPECT_EQ(check("tests --filter good --baseline baseline"), 0);
}

TEST_F(Baselines, ARunInWhichNothingPassesIsRed) {
  record(negation("bad", 0));
  EXPECT_CONTAINS(err, "no case passes");
  EXPECT_EQ(compare(negation("bad", 0)), 1);
  EXPECT_CONTAINS(err, "no case passes");
  EXPECT_EQ(check("tests --baseline baseline --shard 1/2") + check("tests --baseline baseline --shard 2/2"), 1);
  record(negation("bad", 0) + negation("good"));
  for (int i = 1; i <= 4; ++i) EXPECT_EQ(check(concat("tests --baseline baseline --shard ", i, "/4")), 0);
}

TEST_F(Baselines, NamesakesAndEditsChangeNothing) {
  for (const char* name : {"f", "main"}) {
    const std::string bad = negation(name, 0);
    const std::string good = negation(name);
    const std::string edited = negation(name, 1, "tf.Abs");
    write("tests/b.mlir", negation("good"));
    record(bad);
    for (const std::string& text : {bad + kSplit + good, good + kSplit + bad}) {
      EXPECT_EQ(compare(text), 0) << out;
      for (int i = 1; i <= 3; ++i) EXPECT_EQ(check(concat("tests --baseline baseline --shard ", i, "/3")), 0) << out;
    }
    record(good + kSplit + bad);
    EXPECT_EQ(compare(bad + kSplit + edited), 0) << out;
    EXPECT_EQ(compare(bad), 1);
    EXPECT_EQ(compare(good + kSplit + edited), 1);
  }
}

TEST_F(Baselines, TheFirstFormatOpensAndItsUpdateKeepsTheUsersWords) {
  write("tests/a.mlir", negation("fixed") + negation("known", 0) + negation("lacking", 0, "tf.Unheard"));
  write("baseline", concat("# assay baseline, format 1\n# Heading.\n\n",
                           "fail tests/a.mlir::@other  # elsewhere\n# See the tracker.\n",
                           "fail ./tests/a.mlir::@known  # rounds\n", "unsupported ", path("tests"),
                           "/a.mlir::@lacking  # 'tf.Unheard': this op is not supported\n"));
  const std::string filtered = "tests --baseline baseline --filter 'fixed|known|lacking|gone'";
  EXPECT_EQ(check(filtered), 0);
  EXPECT_CONTAINS(err, "--update-baseline");
  write("baseline",
        read("baseline") + "fail tests/a.mlir::@fixed  # mended soon\n# Above.\nfail tests/a.mlir::@gone\n");
  EXPECT_EQ(assay("check " + filtered + " --update-baseline"), 0);
  EXPECT_EQ(read("baseline"), R"(# assay baseline, format 2
# Heading.

pass tests/a.mlir::@fixed  # mended soon
# See the tracker.
fail tests/a.mlir::@known  | result 0: 1 of 1 element of tensor<i32> differs; first at []: got -1, want 0  # rounds
unsupported tests/a.mlir::@lacking  | 'tf.Unheard': this op is not supported
fail tests/a.mlir::@other  # elsewhere
# Above.
# vanished: fail tests/a.mlir::@gone
)");
  EXPECT_EQ(check(filtered), 0);
}

TEST_F(Baselines, OneThatCannotBeReadIsLeftAlone) {
  write("a.mlir", negation("f"));
  EXPECT_EQ(check("a.mlir"), 0);
  EXPECT_EQ(check("a.mlir --baseline baseline"), 2);
  write("baseline", "\nfial a.mlir::@f\n");
  EXPECT_EQ(check("a.mlir --baseline baseline --update-baseline"), 2);
  EXPECT_TRUE(err.starts_with("baseline:2:1: error: ")) << err;
  EXPECT_EQ(read("baseline"), "\nfial a.mlir::@f\n");
}

TEST_F(Baselines, OneBehindALinkSurvivesAFullDisk) {
  const std::string words = "# " + std::string(4000, 'w') + "\n";
  write("kept/real", words);
  std::filesystem::permissions(path("kept/real"), std::filesystem::perms(0640));
  std::filesystem::create_symlink("kept/real", path("baseline"));
  write("tests/a.mlir", negation("f"));
  largestFile = 2000;
  EXPECT_EQ(check("tests --baseline baseline --update-baseline"), 2);
  EXPECT_EQ(read("kept/real"), words);
  largestFile = RLIM_INFINITY;
  record(negation("f"));
  EXPECT_TRUE(std::filesystem::is_symlink(path("baseline")));
  EXPECT_EQ(std::filesystem::status(path("kept/real")).permissions(), std::filesystem::perms(0640));
  EXPECT_CONTAINS(read("kept/real"), words);
  EXPECT_CONTAINS(read("kept/real"), "pass tests/a.mlir::@f");
}

TEST_F(Gates, EverySpellingOfAPathGivesTheSameIds) {
  write("tests/a.mlir", negation("f"));
  std::filesystem::create_directory_symlink(".", path("here"));
  const std::string name = std::filesystem::path(path("")).parent_path().filename();
  for (const std::string& spelling : {std::string("tests"), std::string("./tests//"), path("tests"), path("here/tests"),
                                      "../" + name + "/tests", std::string("tests ./tests/a.mlir")})
    EXPECT_EQ(idsOf(spelling), std::set<std::string>{"tests/a.mlir::@f"}) << spelling;
}

TEST_F(Gates, ANamesakeLeavesTheIdsBeforeIt) {
  write("a.mlir", negation("f"));
  const std::set<std::string> before = idsOf("a.mlir");
  write("a.mlir", negation("f") + kSplit + negation("f", 2) + kSplit + negation("f", 2));
  const std::set<std::string> after = idsOf("a.mlir");
  EXPECT_EQ(after.size(), 3);
  EXPECT_TRUE(std::ranges::includes(after, before));
}

TEST_F(Gates, AMissingToolIsRedUnlessTheBaselineExpectsIt) {
  write("tests/a.mlir", negation("f"));
  write("tests/b.mlir", "// REQUIRES: gpu\n// RUN: absent");
  EXPECT_EQ(check("tests"), 0);
  EXPECT_EQ(check("tests/b.mlir"), 1);
  write("tests/c.mlir", "// RUN: absent");
  EXPECT_EQ(check("tests"), 1);
  EXPECT_EQ(assay("merge report.json"), 1);
  EXPECT_EQ(assay("check tests --baseline baseline --update-baseline"), 0);
  EXPECT_EQ(check("tests --baseline baseline"), 0);
}

TEST_F(Gates, JunitIsRedWhenTheRunCannotStartOrBeReported) {
  write("a.mlir", negation("f"));
  for (const char* arguments :
       {"a.mlir --html /dev/full", "absent", "a.mlir --tool x=./absent", "a.mlir --filter '('"}) {
    EXPECT_EQ(check("a.mlir"), 0);
    EXPECT_EQ(check(arguments), 2) << arguments;
  }
}

TEST_F(Gates, TheReportedCommandRunsTheCaseAloneWithItsFlags) {
  write("-it's here.mlir", "// RUN: assay run %s --entry f\n" + negation("f") + negation("ff"));
  for (const char* limit : {"--max-steps 1", "--max-nesting=1", "--max-file-bytes 9"}) {
    check(concat(limit, R"( -j 1 "./-it's here.mlir")"));
    const std::vector<CaseResult> cases = report().cases;
    EXPECT_GT(std::ranges::count(cases, Status::limit, &CaseResult::status), 0) << limit;
    for (const CaseResult& result : cases) {
      if (result.status == Status::pass) continue;
      EXPECT_EQ(result.command.find("junit"), std::string::npos);
      EXPECT_EQ(assay(result.command.substr(std::size("assay"))), 1) << result.command;
      EXPECT_CONTAINS(out, concat("1 case: 1 ", reports::statusName(result.status)));
    }
  }
}

TEST_F(Discovery, ATestThatItWouldPassOverIsInvalid) {
  write("tests/a.mlir", negation("f"));
  for (const char* other : {"notes.md", "a.mlir~", "a.mlir.orig", ".git/a.mlir"})
    write(concat("tests/", other), negation("f", 0));
  write("tests/notes.txt", "Run the tests with assay.\n");
  EXPECT_EQ(check("tests"), 0) << out;
  for (const char* hidden : {".b.mlir", ".old/b.mlir", "b.mlir.txt", "b.mlr", "b.milr", "b"}) {
    write(concat("tests/", hidden), negation("f"));
    EXPECT_EQ(check("tests"), 1) << hidden;
    EXPECT_CONTAINS(out, concat("INVALID tests/", hidden));
    std::filesystem::remove(path(concat("tests/", hidden)));
  }
}

TEST_F(Discovery, ACaseFolderHidesNothing) {
  write("case/case.json", R"({"error": true})");
  write("case/program.mlir", binary("tf.FloorDiv", 0));
  EXPECT_EQ(check("case"), 0);
  write("case/more.mlir", negation("f", 0));
  write("case/inner/a.mlir", negation("f", 0));
  write("case/program.mlir", "// RUN: assay run %s\n" + binary("tf.FloorDiv", 0));
  EXPECT_EQ(check("case"), 1);
  EXPECT_CONTAINS(out, "4 cases: 1 pass, 3 fail");
}

TEST_F(Expectations, AFoldersStrayKeyOrValueIsInvalid) {
  write("case/program.mlir", "func.func @main() -> f32 {\n  %0 = arith.constant -0.0 : f32\n  return %0 : f32\n}");
  write("case/output_0.npy", encodeNpy(Tensor::scalar(0.0F)));
  const auto statusWith = [&](const std::string& settings) {
    write("case/case.json", settings);
    check("case");
    return report().cases.at(0).status;
  };
  EXPECT_EQ(statusWith(R"({"note": "any words"})"), Status::pass);
  EXPECT_EQ(statusWith(R"({"signed_zeros": true})"), Status::fail);
  for (const char* settings : {R"({"Error": true})", R"({"atol": 0, "atol": 1})", R"({"error": true})"})
    EXPECT_EQ(statusWith(settings), Status::invalid) << settings;
  for (const char* stray : {"output_7.npy", "output_01.npy", "Output_1.npy", "ouput_1.npy", "input_1.npy"}) {
    write(concat("case/", stray), read("case/output_0.npy"));
    EXPECT_EQ(statusWith("{}"), Status::invalid) << stray;
    std::filesystem::remove(path(concat("case/", stray)));
  }
}

TEST_F(Expectations, OneThatIsMisspeltOrMisplacedIsInvalid) {
  for (const char* stray : {
           "func.func @g() -> (i1 {asay.expect = true}) {\n %0 = arith.constant false\n return %0 : i1\n}",
           "func.func @g() -> (i1 {assay_expect = true}) {\n %0 = arith.constant false\n return %0 : i1\n}",
           "func.func @g() {\n %0 = arith.constant {assay.expect = true} false\n return\n}",
           "func.func private @g() -> (i1 {assay.expect = true})",
           "module attributes {assay.error} {\n func.func @g(%x: i1) {\n return\n}\n}",
           R"(func.func @g(%x: i32 {assay.input = 0 : i32}) -> (i32 {assay.expect = 1 : i32}) attributes {assay.error} {
                return %x : i32
              })",
       }) {
    for (const char* lines : {"", "// RUN: assay print %s\n"}) {
      write("a.mlir", lines + negation("f") + stray);
      EXPECT_EQ(check("a.mlir"), 1) << stray;
      EXPECT_CONTAINS(out, "1 invalid");
    }
  }
}

}  // namespace
}  // namespace assay
