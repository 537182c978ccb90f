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

  // The reduced case under a test that wants every pattern in the program.
  std::string keeping(const std::string& patterns, const std::string& text) {
    const std::string script = concat("for pattern in ", patterns, R"(; do grep -q "$pattern" $1 || exit 1; done)");
    EXPECT_EQ(reduceWith("--test", script, text), 0) << err;
    EXPECT_EQ(assay("check small.mlir"), 0) << out;
    return read("small.mlir");
  }

  // Reduces under a pass that is wrong only for as long as the program has all of the patterns, in order.
  std::string spoiling(const std::string& patterns, const std::string& edit, const std::string& text) {
    const std::string script = concat("text=$(cat); case $text in *", patterns, R"(*) echo "$text" | sed )", edit,
                                      R"(;; *) echo "$text";; esac)");
    EXPECT_EQ(reduceWith("--pass", script, text), 0) << err;
    EXPECT_EQ(assay("diff small.mlir --pass ./mock"), 1) << out;
    return read("small.mlir");
  }

  void expectNoTemporaryFile() const {
    for (const auto& entry : std::filesystem::directory_iterator(path(""))) {
      const std::string name = entry.path().filename();
      EXPECT_FALSE(name.starts_with("assay-") || name.ends_with(".tmp")) << name;
    }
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

TEST_F(Reduce, ALoopIsCutToTheRoundThatFails) {
  // The two differ in the round in which the counter is 70, and in no other.
  const std::string text = R"(
func.func @main(%n: tensor<i32> {assay.input = dense<500> : tensor<i32>}) -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %sum = %zero) : tensor<i32>, tensor<i32> cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %mark = stablehlo.constant dense<70> : tensor<i32>
    %past = stablehlo.compare GT, %i, %mark : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %step = stablehlo.convert %past : (tensor<i1>) -> tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %total = stablehlo.add %sum, %step : tensor<i32>
    stablehlo.return %next, %total : tensor<i32>, tensor<i32>
  }
  return %0#1 : tensor<i32>
})";
  const std::string small = spoiling("while*70", "s/GT/GE/", text);
  EXPECT_CONTAINS(small, "assay.input = dense<71>");
  EXPECT_CONTAINS(small, "assay.input = dense<70>");
}

TEST_F(Reduce, ALoopOfFunctionsStartsFromALaterRound) {
  const std::string text = R"(
func.func @main(%x: tensor<f32> {assay.input = dense<1.0> : tensor<f32>}) -> tensor<f32> {
  %0 = "tf.While"(%x) {body = @twice, cond = @small, is_stateless = true} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @twice(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.AddV2"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @small(%x: tensor<f32>) -> tensor<i1> {
  %most = "tf.Const"() {value = dense<1000.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.Less"(%x, %most) : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
})";
  ASSERT_EQ(reduceWith("--test", "grep -q tf.While $1", text, "--max-trials 3"), 0) << err;
  EXPECT_CONTAINS(err, "start a loop later");
  EXPECT_CONTAINS(read("small.mlir"), "assay.input = dense<5.120000e+02>");
}

TEST_F(Reduce, ADatasetIsCutToTheElementThatFails) {
  const std::string text = R"(
func.func @main() -> tensor<i64> {
  %zero = "tf.Const"() {value = dense<0> : tensor<i64>} : () -> tensor<i64>
  %step = "tf.Const"() {value = dense<7> : tensor<i64>} : () -> tensor<i64>
  %stop = "tf.Const"() {value = dense<9000> : tensor<i64>} : () -> tensor<i64>
  %range = "tf.RangeDataset"(%zero, %stop, %step) {output_shapes = [#tf_type.shape<>], output_types = [i64]}
      : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<!tf_type.variant>
  %0 = "tf.ReduceDataset"(%range, %zero)
      {Targuments = [], Tstate = [i64], f = @count, output_shapes = [#tf_type.shape<>], output_types = [i64]}
      : (tensor<!tf_type.variant>, tensor<i64>) -> tensor<i64>
  return %0 : tensor<i64>
}
func.func private @count(%sum: tensor<i64>, %x: tensor<i64>) -> tensor<i64> {
  %mark = "tf.Const"() {value = dense<700> : tensor<i64>} : () -> tensor<i64>
  %past = "tf.Greater"(%x, %mark) : (tensor<i64>, tensor<i64>) -> tensor<i1>
  %step = "tf.Cast"(%past) : (tensor<i1>) -> tensor<i64>
  %0 = "tf.AddV2"(%sum, %step) : (tensor<i64>, tensor<i64>) -> tensor<i64>
  return %0 : tensor<i64>
})";
  const std::string small = spoiling("ReduceDataset", "s/tf.Greater/tf.GreaterEqual/", text);
  EXPECT_CONTAINS(small, "tf.TensorSliceDataset");
  EXPECT_CONTAINS(small, "assay.input = dense<700> : tensor<1xi64>");
}

TEST_F(Reduce, AGraphBecomesTheBranchThatRan) {
  const std::string text = R"(
func.func @main(%x: tensor<i32> {assay.input = dense<3> : tensor<i32>},
                %p: tensor<i1> {assay.input = dense<true> : tensor<i1>}) -> tensor<i32> {
  %0 = tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %p : tensor<i32>
    %a, %c1 = tf_executor.island wraps "tf.Neg"(%no) : (tensor<i32>) -> tensor<i32>
    %b, %c2 = tf_executor.island wraps "tf.Square"(%yes) : (tensor<i32>) -> tensor<i32>
    %merged, %index, %c3 = tf_executor.Merge %a, %b : tensor<i32>
    tf_executor.fetch %merged : tensor<i32>
  }
  return %0 : tensor<i32>
})";
  ASSERT_EQ(reduceWith("--pass", "sed s/tf.Square/tf.Abs/", text), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_CONTAINS(out, "in tf.Square");
}

TEST_F(Reduce, BlocksBecomeThePathThatRan) {
  const std::string text = R"(
func.func @main(%x: tensor<i32> {assay.input = dense<2> : tensor<i32>}) -> tensor<i32> {
  %yes = arith.constant true
  %no = arith.constant false
  cf.br ^round(%x, %yes : tensor<i32>, i1)
^round(%y: tensor<i32>, %again: i1):
  %square = stablehlo.multiply %y, %y : tensor<i32>
  cf.cond_br %again, ^round(%square, %no : tensor<i32>, i1), ^end(%square : tensor<i32>)
^end(%z: tensor<i32>):
  return %z : tensor<i32>
})";
  ASSERT_EQ(reduceWith("--pass", kAddsForMultiplying, text, "--max-trials 2"), 0) << err;
  EXPECT_CONTAINS(err, "2 ops (take the path that ran)");
  EXPECT_CONTAINS(read("small.mlir"), "assay.expect = dense<16>");
}

TEST_F(Reduce, AttributesFollowTheDimensions) {
  const std::string text = R"(
func.func @main(%x: tensor<12x6xf32>, %y: tensor<f32>, %i: tensor<i32>) -> tensor<5x9xf32> {
  %0 = stablehlo.slice %x [2:12:2, 1:5] : (tensor<12x6xf32>) -> tensor<5x4xf32>
  %1 = stablehlo.pad %0, %y, low = [1, 0], high = [2, 2], interior = [0, 0]
      : (tensor<5x4xf32>, tensor<f32>) -> tensor<8x6xf32>
  %2 = stablehlo.reshape %1 : (tensor<8x6xf32>) -> tensor<48xf32>
  %3 = stablehlo.iota dim = 0 : tensor<7xf32>
  %4 = stablehlo.concatenate %2, %3, dim = 0 : (tensor<48xf32>, tensor<7xf32>) -> tensor<55xf32>
  %5 = stablehlo.dynamic_slice %4, %i, sizes = [9] : (tensor<55xf32>, tensor<i32>) -> tensor<9xf32>
  %6 = stablehlo.broadcast_in_dim %5, dims = [1] : (tensor<9xf32>) -> tensor<5x9xf32>
  return %6 : tensor<5x9xf32>
})";
  const std::string small = keeping("o.slice o.pad o.reshape o.iota o.concatenate dynamic_slice broadcast_in", text);
  EXPECT_CONTAINS(small, "(tensor<1x1xf32>, tensor<f32>, tensor<i32>) -> tensor<1x1xf32>");
  EXPECT_CONTAINS(small, "(tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>");
}

TEST_F(Reduce, ShapeOperandsFollowTheDimensions) {
  const std::string text = R"(
func.func @main(%x: tensor<6x4xf32>) -> tensor<5x7x10xf32> {
  %flat = "tf.Const"() {value = dense<[-1, 8]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tf.Reshape"(%x, %flat) : (tensor<6x4xf32>, tensor<2xi32>) -> tensor<3x8xf32>
  %begin = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %size = "tf.Const"() {value = dense<[2, 6]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = "tf.Slice"(%0, %begin, %size) : (tensor<3x8xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x6xf32>
  %edges = "tf.Const"() {value = dense<[[2, 3], [0, 4]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %2 = "tf.Pad"(%1, %edges) : (tensor<2x6xf32>, tensor<2x2xi32>) -> tensor<7x10xf32>
  %wide = "tf.Const"() {value = dense<[5, 7, 10]> : tensor<3xi32>} : () -> tensor<3xi32>
  %3 = "tf.BroadcastTo"(%2, %wide) : (tensor<7x10xf32>, tensor<3xi32>) -> tensor<5x7x10xf32>
  return %3 : tensor<5x7x10xf32>
})";
  const std::string small = keeping("tf.Reshape tf.Slice tf.Pad tf.BroadcastTo", text);
  EXPECT_CONTAINS(small, "function_type = (tensor<1x1xf32>, tensor<");
  EXPECT_CONTAINS(small, "-> tensor<1x1x1xf32>");
}

TEST_F(Reduce, EqualExtentsShrinkOneByOne) {
  const std::string text = R"(
func.func @main(%x: tensor<8x8xf32>, %y: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = "tf.MatMul"(%x, %y) : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
})";
  EXPECT_CONTAINS(keeping("'MatMul.*(tensor<.x[5-8]x'", text), "(tensor<1x5xf32>, tensor<5x1xf32>) -> tensor<1x1xf32>");
}

TEST_F(Reduce, AGraphIsOpenedOnGeneratedInputs) {
  ASSERT_EQ(reduceWith("--pass", "sed s/tf.Square/tf.Abs/", kGraph), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
  EXPECT_CONTAINS(out, "in tf.Square");
}

TEST_F(Reduce, AFailureThatLaterOpsHideIsFollowedPastThem) {
  // The pass is wrong under all three negations or under none.
  const std::string script = R"(text=$(cat)
case $(echo "$text" | sed -n '/multiply/,$p' | grep -c negate) in
  0|3) echo "$text" | sed s/multiply/add/ ;;
  *) echo "$text" ;;
esac)";
  ASSERT_EQ(reduceWith("--pass", script, buried(3)), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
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

TEST_F(Reduce, ACallKeepsTheTypeOfItsFunction) {
  const std::string text = R"(
func.func @main(%x: tensor<?xi32> {assay.input = dense<[1, 2]> : tensor<2xi32>}) -> tensor<?xi32> {
  %0 = func.call @negate(%x) : (tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
func.func private @negate(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = stablehlo.negate %x : tensor<?xi32>
  return %0 : tensor<?xi32>
})";
  // A constant in place of the negation would make the function's result static.
  const std::string script = R"(grep -q func.call $1 || exit 1
if grep -q 'function_type = (tensor<?xi32>) -> tensor<[12].*negate' $1; then touch bad; exit 1; fi
grep -q stablehlo.negate $1)";
  ASSERT_EQ(reduceWith("--test", script, text), 0) << err;
  EXPECT_FALSE(exists("bad"));
}

TEST_F(Reduce, AFailureInAnUnusedOpIsReducedToo) {
  std::string text = buried(5);
  text.replace(text.find("return %v11"), 11, "return %v2");
  ASSERT_EQ(reduceWith("--test", "grep -q stablehlo.multiply $1", text), 0) << err;
  EXPECT_CONTAINS(out, "1 op after");
}

TEST_F(Reduce, AnInterruptKeepsTheBestSoFar) {
  // Once the program has become smaller, the test interrupts the reducer and hangs.
  const std::string script =
      R"(if [ -f small.mlir ] && [ $(grep -c negate small.mlir) -lt 20 ]; then (sleep 0.1; kill -INT $PPID) & exec sleep 1000; fi
grep -q stablehlo.multiply $1)";
  environment["TMPDIR"] = path("");
  EXPECT_EQ(reduceWith("--test", script, buried(10)), 130) << err;
  EXPECT_CONTAINS(err, "interrupted");
  EXPECT_CONTAINS(read("small.mlir"), "stablehlo.multiply");
  EXPECT_EQ(assay("check small.mlir"), 0) << out;
  expectNoTemporaryFile();
}

TEST_F(Reduce, AnInterruptedBackendIsNoFailure) {
  environment["TMPDIR"] = path("");
  const std::string script = R"(echo '{"protocol": 1}'; read -r request; kill -INT $PPID; exec sleep 1000)";
  EXPECT_EQ(reduceWith("--backend", script, buried(1)), 130) << err;
  EXPECT_FALSE(exists("small.mlir"));
  expectNoTemporaryFile();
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
