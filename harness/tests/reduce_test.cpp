#include "harness/tests/workspace.h"

namespace assay {
namespace {

constexpr const char* kAddsForMultiplying = "sed s/stablehlo.multiply/stablehlo.add/";

// A multiplication amid `depth` negations on each side.
std::string buried(int depth) {
  std::string text = "func.func @main(%v0: tensor<4xi32> {assay.input = dense<[3, 4, 5, 6]> : tensor<4xi32>})";
  text += " -> tensor<4xi32> {\n";
  for (int i = 0; i <= 2 * depth; ++i) {
    const std::string op = i == depth ? concat("multiply %v", i, ", %v", i) : concat("negate %v", i);
    text += concat("  %v", i + 1, " = stablehlo.", op, " : tensor<4xi32>\n");
  }
  return concat(text, "  return %v", 2 * depth + 1, " : tensor<4xi32>\n}\n");
}

constexpr const char* kControlFlow = R"(
func.func @main(%x: tensor<i32> {assay.input = dense<3> : tensor<i32>}) -> tensor<i32> {
  %0 = "stablehlo.while"(%x) ({
  ^bb0(%i: tensor<i32>):
    %most = stablehlo.constant dense<50> : tensor<i32>
    %more = stablehlo.compare LT, %i, %most : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  }, {
  ^bb0(%i: tensor<i32>):
    %next = func.call @step(%i) : (tensor<i32>) -> tensor<i32>
    stablehlo.return %next : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
func.func private @step(%x: tensor<i32>) -> tensor<i32> {
  %yes = stablehlo.constant dense<true> : tensor<i1>
  %0 = "stablehlo.if"(%yes) ({
    %square = stablehlo.multiply %x, %x : tensor<i32>
    stablehlo.return %square : tensor<i32>
  }, {
    stablehlo.return %x : tensor<i32>
  }) : (tensor<i1>) -> tensor<i32>
  return %0 : tensor<i32>
}
)";

constexpr const char* kGraph = R"(
func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = tf_executor.graph {
    %a, %c0 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<3xi32>) -> tensor<3xi32>
    %b, %c1 = tf_executor.island wraps "tf.Square"(%a) : (tensor<3xi32>) -> tensor<3xi32>
    %c, %c2 = tf_executor.island wraps "tf.Neg"(%b) : (tensor<3xi32>) -> tensor<3xi32>
    tf_executor.fetch %c : tensor<3xi32>
  }
  return %0 : tensor<3xi32>
}
)";

class Reduce : public Workspace {
 protected:
  int reduce(const std::string& text, const std::string& flags) {
    write("a.mlir", text);
    return assay("reduce a.mlir --output small.mlir " + flags);
  }

  int reduceWith(const char* flag, const std::string& script, const std::string& text, const std::string& flags = "") {
    tool("mock", script);
    return reduce(text, concat(flag, " ./mock ", flags));
  }
};

TEST_F(Reduce, AWrongPassComesBackAsOneOpThatReplays) {
  ASSERT_EQ(reduceWith("--pass", kAddsForMultiplying, buried(100), "--max-trials 60"), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_CONTAINS(out, "wrong value in stablehlo.multiply");
  EXPECT_CONTAINS(err, "trial 0: 201 ops");
  EXPECT_CONTAINS(read("small.mlir"), "// Command: assay reduce a.mlir --pass ./mock");
  EXPECT_CONTAINS(read("small.mlir"), "assay.input = dense<1> : tensor<1xi32>");
  EXPECT_EQ(assay("check small.mlir"), 0) << out;
  EXPECT_EQ(assay("diff small.mlir --pass ./mock"), 1) << out;
}

TEST_F(Reduce, AWrongBackendFailsTheReducedCase) {
  write("backend.sh",
        concat("assay=", std::filesystem::read_symlink("/proc/self/exe").parent_path().string(), R"(/assay
echo '{"protocol": 1, "version": "2.5"}'
while read -r request; do
  dir=${request#*'"output_dir":"'}; dir=${dir%%'"'*}
  inputs=(); for input in "$dir"/input_*; do inputs+=(--input "$input"); done
  )",
               kAddsForMultiplying, R"( "$dir/program.mlir" | "$assay" run - "${inputs[@]}" --output-dir "$dir" >&2
  outputs=$(printf '"%s",' "$dir"/output_*)
  echo "{\"status\": \"ok\", \"outputs\": [${outputs%,}]}"
done)"));
  ASSERT_EQ(reduce(buried(5), "--backend 'mock=bash backend.sh'"), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_CONTAINS(read("small.mlir"), "mock 2.5");
  EXPECT_EQ(assay("check small.mlir"), 0) << out;
  EXPECT_EQ(assay("check small.mlir --backend 'mock=bash backend.sh'"), 1) << out;
  EXPECT_CONTAINS(out, "got 2, want 1");
}

TEST_F(Reduce, LoopsCallsAndBranchesAreOpened) {
  ASSERT_EQ(reduceWith("--pass", kAddsForMultiplying, kControlFlow), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_CONTAINS(out, "in stablehlo.multiply");
  EXPECT_EQ(read("small.mlir").find("step"), std::string::npos);
}

TEST_F(Reduce, ALoopThatIsNeededIsCutShort) {
  const std::string script = R"(for op in while compare multiply; do grep -q stablehlo.$op $1 || exit 1; done
grep -Eq 'value = dense<([5-9]|[1-9][0-9]+)>' $1)";
  ASSERT_EQ(reduceWith("--test", script, kControlFlow), 0) << err;
  EXPECT_CONTAINS(read("small.mlir"), "value = dense<6>");
}

TEST_F(Reduce, AGraphIsOpenedOnGeneratedInputs) {
  ASSERT_EQ(reduceWith("--pass", "sed s/tf.Square/tf.Abs/", kGraph), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_CONTAINS(out, "in tf.Square");
}

TEST_F(Reduce, AnotherFailureIsNotTaken) {
  const std::string script = R"(text=$(cat)
case $text in *negate*multiply*) echo 'error: cannot fuse' >&2 ;; *) echo 'error: too small' >&2 ;; esac; exit 1)";
  ASSERT_EQ(reduceWith("--pass", script, buried(5)), 0) << err;
  EXPECT_CONTAINS(out, "2 ops after");
  EXPECT_CONTAINS(out, "cannot fuse");
}

TEST_F(Reduce, ATestSeesOnlyCasesThatPass) {
  const std::string script = concat(std::filesystem::read_symlink("/proc/self/exe").parent_path().string(),
                                    "/assay check $1 || touch bad; grep -q stablehlo.multiply $1");
  ASSERT_EQ(reduceWith("--test", script, buried(5)), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_FALSE(exists("bad"));
}

TEST_F(Reduce, AFailureInAnUnusedOpIsReducedToo) {
  std::string text = buried(5);
  text.replace(text.find("return %v11"), 11, "return %v2");
  ASSERT_EQ(reduceWith("--test", "grep -q stablehlo.multiply $1", text), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
}

TEST_F(Reduce, AnInterruptKeepsTheBestSoFar) {
  // Once the program has become smaller, the test interrupts the reducer.
  const std::string script =
      R"(if [ -f small.mlir ] && [ $(grep -c negate small.mlir) -lt 20 ]; then kill -INT $PPID; fi
grep -q stablehlo.multiply $1)";
  environment["TMPDIR"] = path("");
  EXPECT_EQ(reduceWith("--test", script, buried(10)), -SIGINT) << err;
  EXPECT_CONTAINS(read("small.mlir"), "stablehlo.multiply");
  EXPECT_EQ(assay("check small.mlir"), 0) << out;
}

TEST_F(Reduce, WithoutAFailureNothingIsWritten) {
  EXPECT_EQ(reduce(buried(1), "--pass cat"), 5);
  EXPECT_EQ(reduce(buried(1), "--test false"), 5);
  EXPECT_EQ(reduce(buried(1), "--pass ./missing"), 2);
  EXPECT_EQ(reduce(buried(1), ""), 2);
  EXPECT_FALSE(exists("small.mlir"));
  EXPECT_EQ(assay("reduce a.mlir --test true --output a.mlir"), 2);
  EXPECT_EQ(read("a.mlir"), buried(1));
}

}  // namespace
}  // namespace assay
