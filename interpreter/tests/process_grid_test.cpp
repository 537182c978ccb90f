#include <gtest/gtest.h>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

// Runs the ops in each process of a grid, and gives the error that this raises.
Error errorOf(std::string_view ops, std::string_view programs = "[[@process], [@process]]") {
  const std::string text = concat(R"(
    !t = tensor<2xi32>
    func.func @main() {
      "interpreter.run_parallel"() {programs = )",
                                  programs, R"(} : () -> ()
      return
    }
    func.func @idle() { return }
    func.func @process() {
      %x = stablehlo.iota dim = 0 : !t
      %token = stablehlo.create_token : !stablehlo.token
      )",
                                  ops, "\nreturn\n}");
  const ir::Module module = ir::load({"test.mlir", text});
  try {
    Program(builtinOps()).run(module.functions()[0], {}, {});
  } catch (const Error& error) {
    return error;
  }
  return {ErrorKind::internal, "no error"};
}

std::string gather(std::string_view groups, std::string_view extra = "") {
  return concat("%0 = \"stablehlo.all_gather\"(%x) {all_gather_dim = 0, replica_groups = dense<", groups,
                "> : tensor<1x2xi64>", extra, "} : (!t) -> tensor<4xi32>");
}

TEST(ProcessGrid, ADeadlockSaysWhoWaitsForWhat) {
  EXPECT_STREQ(errorOf(gather("[[0, 1]]")).what(), "no error");
  const Error error = errorOf(gather("[[0, 1]]"), "[[@idle], [@process]]");
  EXPECT_EQ(error.kind, ErrorKind::runtime);
  EXPECT_EQ(error.message, "deadlock: process 1 waits for processes [0, 1] to reach all_gather on channel 0");
}

TEST(ProcessGrid, AnErrorStopsTheProcessesThatWait) {
  const Error error = errorOf(R"(
    %id = stablehlo.replica_id : tensor<ui32>
    check.expect_eq_const %id, dense<0> : tensor<ui32>
  )" + gather("[[0, 1]]"));
  EXPECT_EQ(error.kind, ErrorKind::check);
  EXPECT_EQ(error.op, "check.expect_eq_const");
}

TEST(ProcessGrid, NestingEndsAtALimit) { EXPECT_EQ(errorOf("", "[[@main]]").kind, ErrorKind::limit); }

TEST(ProcessGrid, RefusesIllFormedOps) {
  const std::pair<std::string, const char*> ops[] = {
      {gather("[[0, 0]]"), "the id 0 twice"},
      {gather("[[0, 2]]"), "leaves out the id 1"},
      {gather("[[0, 1]]", ", use_global_device_ids"), "positive channel"},
      {R"(%0 = "mhlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 2]]> : tensor<1x2xi64>} : (!t) -> !t)",
       "the grid has 2 replicas"},
      {R"(%0 = "stablehlo.send"(%x, %token) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>}
          : (!t, !stablehlo.token) -> !stablehlo.token)",
       "a channel of type 1"},
      {R"(%0 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> !t)", "must be a token"},
  };
  for (const auto& [op, message] : ops) {
    const Error error = errorOf(op);
    EXPECT_EQ(error.kind, ErrorKind::invalid) << op;
    EXPECT_NE(error.message.find(message), std::string::npos) << error.message;
  }
}

}  // namespace
}  // namespace assay
