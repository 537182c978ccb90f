// What a case, a backend and `run` make of marks and of undefined behaviour, and that no op is judged by its name.
#include "harness/tests/workspace.h"

namespace assay {
namespace {

class OpenValues : public Workspace {
 protected:
  // The flag for a backend that runs this program, whichever it is sent.
  std::string backendRunning(const std::string& program) {
    write("fixed.mlir", program);
    write("backend.sh",
          concat("assay=",
                 shellQuoted(std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay").string()), R"(
      echo '{"protocol": 1}'
      while read -r request; do
        dir=${request#*'"output_dir":"'}; dir=${dir%%'"'*}
        if "$assay" run )",
                 shellQuoted(path("fixed.mlir")), R"( --output-dir "$dir" >&2; then
          echo "{\"status\": \"ok\", \"outputs\": [\"$dir/output_0.npy\"]}"
        else
          echo '{"status": "error", "message": "trapped"}'
        fi
      done)"));
    return concat("--backend 'mock=bash ", path("backend.sh"), "'");
  }

  std::string backendGiving(std::string_view values, std::string_view type) {
    return backendRunning(concat("func.func @main() -> ", type, " {\n %0 = arith.constant dense<", values, "> : ", type,
                                 "\n return %0 : ", type, "\n}"));
  }
};

// The first element overflows.
std::string cast(std::string_view want) {
  return concat("func.func @f() -> (tensor<2xi32> {assay.expect = dense<", want, R"(> : tensor<2xi32>}) {
    %x = arith.constant dense<[1.0e20, 2.0]> : tensor<2xf32>
    %0 = "tf.Cast"(%x) : (tensor<2xf32>) -> tensor<2xi32>
    return %0 : tensor<2xi32>
  })");
}

TEST_F(OpenValues, AMarkExcusesOnlyItsOwnElement) {
  EXPECT_EQ(checkOne(cast("[2147483647, 2]")).status, Status::pass);
  EXPECT_EQ(checkOne(cast("[0, 2]")).status, Status::inconclusive);
  const CaseResult wrong = checkOne(cast("[0, 99]"));
  EXPECT_EQ(wrong.status, Status::fail);
  EXPECT_CONTAINS(wrong.reason, "first at [1]: got 2, want 99");
}

TEST_F(OpenValues, ABackendIsExcusedOnlyWhereTheOracleMarks) {
  EXPECT_EQ(checkOne(cast("[2147483647, 2]"), backendGiving("[0, 2]", "tensor<2xi32>")).status, Status::inconclusive);
  EXPECT_EQ(checkOne(cast("[2147483647, 2]"), backendGiving("[0, 3]", "tensor<2xi32>")).status, Status::fail);
}

TEST_F(OpenValues, UndefinedBehaviourIsNoExpectedError) {
  write("a.mlir", binary("arith.divsi", 0));
  EXPECT_EQ(assay("run a.mlir"), 1);
  EXPECT_CONTAINS(err, "undefined behaviour");
  EXPECT_EQ(checkOne(binary("arith.divsi", 0, "assay.error")).status, Status::fail);
  EXPECT_EQ(checkOne(binary("arith.divsi", 0, "assay.undefined")).status, Status::pass);
  EXPECT_EQ(checkOne(binary("arith.divsi", 1, "assay.undefined")).status, Status::fail);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, "assay.undefined")).status, Status::fail);
}

TEST_F(OpenValues, ABackendNeedNotTrapOnUndefinedBehaviour) {
  EXPECT_EQ(checkOne(binary("arith.divsi", 0, "assay.error"), backendGiving("0", "tensor<i32>")).status,
            Status::inconclusive);
  EXPECT_EQ(checkOne(binary("tf.FloorDiv", 0, "assay.error"), backendGiving("0", "tensor<i32>")).status, Status::fail);
  EXPECT_EQ(checkOne(binary("arith.divsi", 0, "assay.error"), backendRunning(binary("tf.FloorDiv", 0))).status,
            Status::inconclusive);
}

TEST_F(OpenValues, AnErrorThatRestsOnAMarkIsNoExpectedError) {
  EXPECT_EQ(checkOne(R"(func.func @f() attributes {assay.error} {
    %never_written = tensor.empty() : tensor<i1>
    %bit = tensor.extract %never_written[] : tensor<i1>
    %holds = arith.cmpi ne, %bit, %bit : i1
    cf.assert %holds, "it is false"
    return
  })")
                .status,
            Status::inconclusive);
}

// Its name holds "eig", but it only copies.
TEST_F(OpenValues, AWrongNearestNeighborIsAFinding) {
  EXPECT_EQ(checkOne(R"(!t = tensor<1x1x2x1xf32>
    func.func @f(%x: !t {assay.input = dense<[[[[1.0e6], [1.0]]]]> : !t}) -> (!t {assay.expect = dense<[[[[1.0e6], [1.0]]]]> : !t}) {
      %size = arith.constant dense<[1, 2]> : tensor<2xi32>
      %0 = "tf.ResizeNearestNeighbor"(%x, %size) : (!t, tensor<2xi32>) -> !t
      return %0 : !t
    })",
                     backendGiving("[[[[1.0e6], [1.05]]]]", "tensor<1x1x2x1xf32>"))
                .status,
            Status::fail);
}

// Its name holds "rng", but it draws nothing, so a run with wider floats can still explain a sum in another order.
TEST_F(OpenValues, AnLrnGradDoesNotTurnRoundingIntoAFinding) {
  const auto sum = [](std::string_view reversed) {
    return concat(R"(!x = tensor<2000xf32>
      !t = tensor<1x1x1x2xf32>
      func.func @main(%x: !x) -> tensor<f32> {
        %zero = stablehlo.constant dense<0.0> : tensor<f32>
        %sizes = stablehlo.abs %x : !x
        %terms = stablehlo.reverse %sizes, dims = [)",
                  reversed, R"(] : !x
        %sum = stablehlo.reduce(%terms init: %zero) applies stablehlo.add across dimensions = [0] : (!x, tensor<f32>) -> tensor<f32>
        return %sum : tensor<f32>
      }
      func.func private @gradient(%x: !t) -> !t {
        %0 = "tf.LRNGrad"(%x, %x, %x) : (!t, !t, !t) -> !t
        return %0 : !t
      })");
  };
  write("before.mlir", sum(""));
  write("after.mlir", sum("0"));
  EXPECT_EQ(assay("diff before.mlir after.mlir --floats finite"), 0) << out;
}

}  // namespace
}  // namespace assay
