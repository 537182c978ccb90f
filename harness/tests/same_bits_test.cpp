// No result depends on the number of threads or on AVX2.
#include "harness/inputs/entry.h"
#include "harness/suite/cases/kinds.h"
#include "harness/tests/workspace.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/tests/cpu_uses.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

// Literals keep every bit, those of a NaN too.
std::string outcomeOf(ir::Function function) {
  try {
    Tensors inputs;
    for (const size_t i : inputPositions(builtinOps(), function)) {
      inputs.push_back(ir::literalValue(function.argumentAttribute(i, "assay.input")));
    }
    std::string text;
    for (const Tensor& result : Program(builtinOps()).run(function, adoptInputs(function, inputs), {})) {
      text += literalText(result) + "\n";
    }
    return text;
  } catch (const Error& error) {
    return error.message;
  }
}

// Returns how many cases there were.
int64_t compareCases(const ir::Module& module) {
  int64_t count = 0;
  for (const ir::Function function : module.functions()) {
    if (!isAttributeCase(function)) continue;
    ++count;
    std::optional<std::string> first;
    math::forEachCpuUse([&] {
      const std::string outcome = outcomeOf(function);
      if (!first) first = outcome;
      EXPECT_EQ(outcome, *first) << concat(function.location());
    });
  }
  return count;
}

TEST(SameBits, InTheWholeCorpus) {
  int64_t count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator("corpus")) {
    if (file.path().extension() != ".mlir") continue;
    const std::string text = readFile(file.path());
    if (text.find("// RUN:") != std::string::npos) continue;
    for (const ir::Source& part : ir::splitSource({file.path(), text})) count += compareCases(ir::load(part));
  }
  EXPECT_GT(count, 5000);
}

using SameBitsByFlags = Workspace;

TEST_F(SameBitsByFlags, InContractionsLargeEnoughForThreads) {
  write("a.mlir", R"(
func.func @main(%a: tensor<350x300xf32>, %b: tensor<300x410xf32>, %x: tensor<2x60x60x64xf32>,
                %w: tensor<3x3x64x10xf32>, %d: tensor<9x9x64x1xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %0 = "tf.MatMul"(%a, %b) : (tensor<350x300xf32>, tensor<300x410xf32>) -> tensor<*xf32>
  %1 = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]}
      : (tensor<2x60x60x64xf32>, tensor<3x3x64x10xf32>) -> tensor<*xf32>
  %2 = "tf.DepthwiseConv2dNative"(%x, %d) {padding = "SAME", strides = [1, 1, 1, 1]}
      : (tensor<2x60x60x64xf32>, tensor<9x9x64x1xf32>) -> tensor<*xf32>
  return %0, %1, %2 : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
})");
  ASSERT_EQ(assay("run a.mlir --output-dir plain --threads 1 --no-avx2"), 0) << err;
  for (const char* flags : {"", "--threads 1", "--threads 5", "--threads 2 --no-avx2"}) {
    ASSERT_EQ(assay(concat("run a.mlir --output-dir other ", flags)), 0) << err;
    for (const std::string name : {"/output_0.npy", "/output_1.npy", "/output_2.npy"}) {
      EXPECT_TRUE(read("other" + name) == read("plain" + name)) << flags << name;
    }
  }
  EXPECT_EQ(assay("run a.mlir --threads 0"), 2);
}

}  // namespace
}  // namespace assay
