#include <filesystem>

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>

#include "harness/cli/cli.h"
#include "interpreter/value/file.h"
#include "reports/ids.h"
#include "reports/json.h"

namespace assay {
namespace {

using reports::Status;

// -x * x
constexpr const char* kCase = R"(
func.func @f(%x: tensor<2xi32> {assay.input = dense<[3, 4]> : tensor<2xi32>})
    -> (tensor<2xi32> {assay.expect = dense<[-9, -16]> : tensor<2xi32>}) {
  %0 = stablehlo.negate %x : tensor<2xi32>
  %1 = stablehlo.multiply %0, %x : tensor<2xi32>
  %2 = stablehlo.reshape %1 : (tensor<2xi32>) -> tensor<2xi32>
  return %2 : tensor<2xi32>
}
)";
constexpr int kLineOfMultiply = 5;

constexpr const char* kSelfChecking = R"(
func.func @main() {
  %x = stablehlo.constant dense<3> : tensor<i32>
  %square = stablehlo.multiply %x, %x : tensor<i32>
  %want = call @expected() : () -> tensor<i32>
  stablehlo.custom_call @check.expect_eq(%square, %want) : (tensor<i32>, tensor<i32>) -> ()
  return
}
func.func private @expected() -> tensor<i32> {
  %0 = stablehlo.constant dense<9> : tensor<i32>
  return %0 : tensor<i32>
}
)";

constexpr const char* kAddsForMultiplying = "sed -i s/stablehlo.multiply/stablehlo.add/ $program";

// A mock backend is a shell script that does something of its own with each request, and then has assay run it.
constexpr const char* kLoop = R"(
echo '{"protocol": 1, "version": "mock 1.0"}'
while read -r request; do
  dir=${request#*'"output_dir":"'}; dir=${dir%%'"'*}; program=$dir/program.mlir
  deed
  inputs=(); for input in "$dir"/input_*; do inputs+=(--input "$input"); done
  "$assay" run "$program" "${inputs[@]}" --output-dir "$dir" >&2
  outputs=$(printf '"%s",' "$dir"/output_*)
  echo "{\"status\": \"ok\", \"outputs\": [${outputs%,}]}"
done
)";

class Backends : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string file(const std::string& name, const std::string& text) {
    writeFile(folder_ + name, text);
    return folder_ + name;
  }

  std::string mock(const std::string& deed, const std::string& name = "mock") {
    const std::filesystem::path tests = llvm::sys::fs::getMainExecutable("", nullptr);
    std::string script = concat("shopt -s nullglob; assay='", tests.parent_path().string(), "/assay'", kLoop);
    return concat(name, "=bash ", file(name + ".sh", script.replace(script.find("deed"), 4, deed)));
  }

  int assay(std::vector<std::string> words) {
    output_.clear();
    const auto keep = [this](std::string_view text) { output_ += text; };
    return runCli(std::move(words), {.out = keep, .err = keep});
  }

  reports::Report report(const std::string& name = "report.json") const {
    return reports::reportFromJson(readFile(folder_ + name));
  }

  std::vector<reports::CaseResult> check(const std::string& deed, const std::string& text = kCase,
                                         const std::string& timeout = "60") {
    assay({"check", file("case.mlir", text), "--backend", mock(deed), "--timeout", timeout, "--report",
           folder_ + "report.json"});
    return report().cases;
  }

  int diff(const std::string& deed, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"diff", file("case.mlir", kCase), "--backend", mock(deed)});
    return assay(std::move(flags));
  }

  bool printed(const char* text) const { return output_.find(text) != std::string::npos; }

  std::string folder_ = testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name() + "/";
  std::string output_;
};

TEST_F(Backends, ARightOnePassesWithoutSeeingWhatIsExpected) {
  EXPECT_EQ(check("grep -q 'assay[.]' $program && exit").at(0).status, Status::pass) << output_;
  EXPECT_EQ(report().backend, "mock");
  EXPECT_EQ(report().backendVersion, "mock 1.0");
}

TEST_F(Backends, RecordsACaseThatPassesAndOverwritesNone) {
  const auto record = [&](const char* deed, const char* name) {
    return assay({"record", file("case.mlir", kCase), "--backend", mock(deed), "--output", folder_ + name});
  };
  EXPECT_EQ(record(":", "right"), 0) << output_;
  EXPECT_EQ(assay({"check", folder_ + "right", "--report", folder_ + "report.json"}), 0) << output_;
  EXPECT_EQ(report().cases.at(0).recordedWith, "mock mock 1.0");
  EXPECT_EQ(record(kAddsForMultiplying, "right"), 2);
  EXPECT_EQ(record(kAddsForMultiplying, "wrong"), 1) << output_;
  EXPECT_EQ(assay({"check", folder_ + "wrong"}), 1) << output_;
  EXPECT_TRUE(printed("got -9, want 0")) << output_;
}

TEST_F(Backends, EachWayToGoWrongHasItsStatus) {
  const auto replies = [](const char* line) { return concat("echo '", line, "'; continue"); };
  for (const auto& [deed, status, reason] : std::vector<std::tuple<std::string, Status, const char*>>{
           {kAddsForMultiplying, Status::fail, "got 0, want -9"},
           {replies(R"({"status": "error", "message": "bad luck"})"), Status::fail, "raised an error: bad luck"},
           {replies(R"({"status": "ok", "outputs": []})"), Status::fail, "gave 0 results instead of 1"},
           {replies(R"({"status": "unsupported", "message": "no i32"})"), Status::unsupported, "no i32"},
           {"kill -SEGV $$", Status::crash, "Segmentation fault"},
           {"exit 3", Status::crash, "exited with 3"},
           {replies("hello"), Status::crash, "broke the protocol"},
           {replies(R"({"status": 1})"), Status::crash, "broke the protocol"},
           {replies(R"({"status": "ok", "outputs": ["absent.npy"]})"), Status::crash, "broke the protocol"}}) {
    const reports::CaseResult result = check(deed).at(0);
    EXPECT_EQ(result.status, status) << deed;
    EXPECT_NE(result.reason.find(reason), std::string::npos) << result.reason;
  }
  EXPECT_EQ(check("sleep 100", kCase, "0.3").at(0).status, Status::limit);
}

TEST_F(Backends, ACrashCostsOneCaseAndShowsItsLastWords) {
  const auto results =
      check("grep -q negate $program && echo 'out of luck' >&2 && exit 1", concat(kCase, "// -----\n", kSelfChecking));
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[0].status, Status::crash);
  EXPECT_TRUE(printed("out of luck"));
  EXPECT_EQ(results[1].status, Status::pass);
}

TEST_F(Backends, ASecondReplyIsNeverTakenForTheNextRequest) {
  const std::string cases = concat(kCase, R"(
func.func @traps(%x: tensor<i32> {assay.input = dense<0> : tensor<i32>}) -> tensor<i32> attributes {assay.error} {
  %0 = stablehlo.abs %x : tensor<i32>
  return %0 : tensor<i32>
})");
  // The mock never traps. Its stale line comes with the first reply, or only once the next request is there.
  constexpr const char* kEarly = R"(grep -q negate $program && "$assay" run $program --input $dir/input_0.npy \
      --output-dir $dir && printf '{"status": "ok", "outputs": ["%s"]}\n{"status": "error"}\n' $dir/output_0.npy \
      >$dir/lines && cat $dir/lines && continue)";  // in one write
  const auto late = [](const char* line) { return concat("[[ $((++seen)) == 2 ]] && echo '", line, "'"); };
  for (const auto& [deed, status] :
       {std::pair<std::string, Status>(kEarly, Status::crash),
        {late(R"({"status": "error"})"), Status::fail},
        {late(R"({"status": "unsupported"})"), Status::fail},
        {late(R"({"status": "error", "request_id": 1})"), Status::crash},
        {R"([[ $old ]] && echo "{\"status\": \"ok\", \"outputs\": [\"$old\"]}"; old=$dir/output_0.npy)",
         Status::crash}}) {
    const auto results = check(deed, cases);
    EXPECT_EQ(results.at(0).status, Status::pass) << deed << output_;
    EXPECT_EQ(results.at(1).status, status) << deed << output_;
  }
}

TEST_F(Backends, AnErrorWithoutAnIdCostsARestartOnlyIfTheProbeFails) {
  std::string cases;
  for (const char* name : {"a", "b", "c"}) {
    cases += concat("func.func @", name, R"(() -> tensor<i32> attributes {assay.error} {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  return %0 : tensor<i32>
}
)");
  }
  const auto starts = [&](const char* deed) {
    const std::string log = file("starts", "");
    for (const reports::CaseResult& result : check(concat("((seen++)) || echo >> ", log, "; ", deed), cases))
      EXPECT_EQ(result.status, Status::pass) << deed << output_;
    return readFile(log).size();
  };
  EXPECT_EQ(starts(R"(grep -q constant $program && echo '{"status": "error"}' && continue)"), 1);
  EXPECT_EQ(starts(R"(echo "{\"status\": \"error\", \"request_id\": $seen}"; continue)"), 1);
  EXPECT_EQ(starts(R"(echo '{"status": "error"}'; continue)"), 3);
}

TEST_F(Backends, OutputsMayLieOutsideTheFolderOfTheRequest) {
  const std::string deed =
      concat("mkdir -p ", folder_, "own; rm -f ", folder_, "own/*; cp $dir/* ", folder_, "own; dir=", folder_, "own");
  EXPECT_EQ(diff(deed, {"--input", "dense<[1, 2]> : tensor<2xi32>"}), kExitSuccess) << output_;
  for (const reports::CaseResult& result : check(deed, concat(kCase, "// -----\n", kSelfChecking)))
    EXPECT_EQ(result.status, Status::pass) << output_;
}

TEST_F(Backends, OneThatDoesNotStartIsWrongUsage) {
  const std::string path = file("case.mlir", kCase);
  for (const char* backend : {"no-such-backend", "false", "x=", R"(echo '{"protocol": 2}')"}) {
    EXPECT_EQ(assay({"check", path, "--backend", backend}), kExitUsage) << backend;
  }
}

TEST_F(Backends, AnOpThatIsWrongAloneIsNamed) {
  const reports::CaseResult result = check(kAddsForMultiplying).at(0);
  EXPECT_EQ(result.op, "stablehlo.multiply");
  EXPECT_EQ(result.line, kLineOfMultiply);
  EXPECT_TRUE(printed("wrong alone")) << output_;
}

TEST_F(Backends, AFaultOfFusionShowsInAPrefix) {
  const reports::CaseResult result = check(concat("grep -q negate $program && ", kAddsForMultiplying)).at(0);
  EXPECT_EQ(result.line, kLineOfMultiply);
  EXPECT_TRUE(printed("wrong after the ops before it")) << output_;
}

TEST_F(Backends, TheSearchEntersCalls) {
  const auto results = check(kAddsForMultiplying, R"(
func.func @f(%x: tensor<i32> {assay.input = dense<3> : tensor<i32>})
    -> (tensor<i32> {assay.expect = dense<9> : tensor<i32>}) {
  %0 = call @square(%x) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
func.func private @square(%x: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.multiply %x, %x : tensor<i32>
  return %0 : tensor<i32>
})");
  EXPECT_EQ(results.at(0).op, "stablehlo.multiply");
}

TEST_F(Backends, TheSearchOpensIslands) {
  const auto results = check("sed -i s/tf.Square/tf.Abs/ $program", R"(
func.func @f(%x: tensor<i32> {assay.input = dense<3> : tensor<i32>})
    -> (tensor<i32> {assay.expect = dense<9> : tensor<i32>}) {
  %result = tf_executor.graph {
    %0, %c0 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
    %1, %c1 = tf_executor.island(%c0) wraps "tf.Square"(%0) : (tensor<i32>) -> tensor<i32>
    tf_executor.fetch %1 : tensor<i32>
  }
  return %result : tensor<i32>
})");
  EXPECT_EQ(results.at(0).op, "tf.Square");
}

TEST_F(Backends, FunctionsThatOnlyPropertiesNameAreHandedOver) {
  const auto results = check(":", R"(
func.func @f(%x: tensor<i32> {assay.input = dense<3> : tensor<i32>})
    -> (tensor<i32> {assay.expect = dense<3> : tensor<i32>}) {
  %0 = "tf.PartitionedCall"(%x) <{f = @same}> : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
func.func private @same(%x: tensor<i32>) -> tensor<i32> {
  return %x : tensor<i32>
})");
  EXPECT_EQ(results.at(0).status, Status::pass) << output_;
}

TEST_F(Backends, AMissThatRoundingExplainsIsInconclusive) {
  const char* text = R"(
func.func @f(%x: tensor<f32> {assay.input = dense<1.0> : tensor<f32>})
    -> (tensor<f32> {assay.expect = dense<1.5> : tensor<f32>}) {
  %half = stablehlo.constant dense<0.5> : tensor<f32>
  %0 = stablehlo.add %x, %half : tensor<f32>
  return %0 : tensor<f32>
})";
  EXPECT_EQ(check("sed -i s/5.000000e-01/0.500002/ $program", text).at(0).status, Status::inconclusive);
  EXPECT_EQ(check("sed -i s/5.000000e-01/0.5001/ $program", text).at(0).status, Status::fail);
}

TEST_F(Backends, AnExactResultMayBeMissedByRoundingAlone) {
  // The logarithm of 1, which the mock makes one of 1 - 2^-24 or of 0.9999.
  const auto logOf = [&](const char* op, const char* constant) {
    const std::string text = concat(R"(
func.func @f() -> (tensor<f32> {assay.expect = dense<0.0> : tensor<f32>}) {
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %0 = stablehlo.)",
                                    op, R"( %one : tensor<f32>
  %1 = stablehlo.log %0 : tensor<f32>
  return %1 : tensor<f32>
})");
    return check(concat("sed -i s/1.000000e+00/", constant, "/ $program"), text).at(0).status;
  };
  EXPECT_EQ(logOf("sqrt", "0.9999999"), Status::inconclusive);
  EXPECT_EQ(logOf("sqrt", "0.9999"), Status::fail);
  EXPECT_EQ(logOf("abs", "0.9999999"), Status::inconclusive);
}

TEST_F(Backends, AQuantizerMayBreakOnlyATieEitherWay) {
  // 2 lies halfway between two levels, and the mock takes the lower one.
  const auto levelOf = [&](const char* number) {
    const std::string text = concat(R"(
func.func @f() -> (tensor<f32> {assay.expect = dense<2.0235295> : tensor<f32>}) {
  %x = arith.constant dense<)",
                                    number, R"(> : tensor<f32>
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
})");
    return check("sed -i s/2.0.0000e+00/1.99/ $program", text).at(0).status;
  };
  EXPECT_EQ(levelOf("2.0"), Status::inconclusive);
  EXPECT_EQ(levelOf("2.02"), Status::fail);
}

TEST_F(Backends, OnlyAComputedZeroMayLoseItsSign) {
  const auto bitsOf = [&](const char* value) {
    const std::string text = concat(R"(
func.func @f() -> (tensor<i32> {assay.expect = dense<0x80000000> : tensor<i32>}) {
  %zero = stablehlo.constant dense<-0.0> : tensor<f32>
  %sum = stablehlo.add %zero, %zero : tensor<f32>
  %0 = stablehlo.bitcast_convert )",
                                    value, R"( : (tensor<f32>) -> tensor<i32>
  return %0 : tensor<i32>
})");
    return check("sed -i 's/<-0/<0/' $program", text).at(0).status;
  };
  EXPECT_EQ(bitsOf("%sum"), Status::inconclusive);
  EXPECT_EQ(bitsOf("%zero"), Status::fail);
}

TEST_F(Backends, OnlyAComputedNaNMayHaveEitherSign) {
  const auto bitsOf = [&](const char* op) {
    const std::string text = concat(R"(
func.func @f() -> (tensor<i32> {assay.expect = dense<0x7FC00000> : tensor<i32>}) {
  %nan = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  %x = stablehlo.)",
                                    op, R"( : tensor<f32>
  %0 = stablehlo.bitcast_convert %x : (tensor<f32>) -> tensor<i32>
  return %0 : tensor<i32>
})");
    return check("sed -i 's/<0x7FC/<0xFFC/; s/stablehlo.abs/stablehlo.convert/' $program", text).at(0).status;
  };
  EXPECT_EQ(bitsOf("add %nan, %nan"), Status::inconclusive);
  EXPECT_EQ(bitsOf("abs %nan"), Status::fail);
}

TEST_F(Backends, ChecksAreMadeOnWhatTheBackendComputes) {
  EXPECT_EQ(check("grep -q check $program && exit", kSelfChecking).at(0).status, Status::pass);
  EXPECT_EQ(check(kAddsForMultiplying, kSelfChecking).at(0).op, "stablehlo.multiply");
  EXPECT_EQ(check("sed -i 's/dense<[39]>/dense<0>/' $program", kSelfChecking).at(0).status, Status::fail);
}

TEST_F(Backends, DiffHasAnExitCodeForEachOutcome) {
  EXPECT_EQ(diff(":"), kExitSuccess) << output_;
  EXPECT_EQ(diff(kAddsForMultiplying), kExitFinding);
  EXPECT_TRUE(printed("the first op that diverges is stablehlo.multiply")) << output_;
  EXPECT_EQ(diff("exit 1", {"--report", folder_ + "report.json"}), kExitFinding);
  EXPECT_EQ(report().cases.at(0).status, Status::crash);
  EXPECT_EQ(diff(R"(echo '{"status": "unsupported"}'; continue)"), kExitUnsupported);
  EXPECT_EQ(diff("sleep 100", {"--timeout", "0.3"}), kExitLimit);
}

TEST_F(Backends, AReproPassesInTheOracleAndFailsOnTheBackend) {
  const std::string repro = folder_ + "repro.mlir";
  ASSERT_EQ(diff(kAddsForMultiplying, {"--repro", repro}), kExitFinding);
  EXPECT_EQ(assay({"check", repro}), kExitSuccess) << output_;
  EXPECT_EQ(assay({"check", repro, "--backend", mock(kAddsForMultiplying)}), kExitFinding);
  EXPECT_TRUE(printed("1 fail")) << output_;
  ASSERT_EQ(diff("exit 1", {"--repro", folder_ + "crash.mlir"}), kExitFinding);
  EXPECT_EQ(assay({"check", folder_ + "crash.mlir"}), kExitSuccess) << output_;
}

TEST_F(Backends, MergeSetsThemSideBySide) {
  const std::string path = file("<b>.mlir", kCase);
  assay({"check", path, "--backend", mock(":", "good"), "--report", folder_ + "good.json"});
  assay({"check", path, "--backend", mock(kAddsForMultiplying, "bad"), "--report", folder_ + "bad.json"});
  EXPECT_EQ(assay({"merge", folder_ + "good.json", folder_ + "bad.json", "--report", folder_ + "report.json", "--html",
                   folder_ + "matrix.html"}),
            kExitFinding);
  EXPECT_TRUE(printed("stablehlo.multiply  0/1 (1 failed)  1/1\n")) << output_;
  EXPECT_TRUE(printed("::@f  fail  pass\n")) << output_;
  EXPECT_EQ(report().cases.at(0).id, "bad:" + reports::idPath(path) + "::@f");
  EXPECT_EQ(report().cases.at(1).backend, "good");
  EXPECT_NE(readFile(folder_ + "matrix.html").find("&lt;b&gt;.mlir"), std::string::npos);
  EXPECT_EQ(assay({"merge", folder_ + "good.json", folder_ + "good.json"}), kExitUsage);
}

}  // namespace
}  // namespace assay
