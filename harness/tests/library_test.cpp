// diff, reduce and fuzz as calls, over engines that are no processes.
#include <atomic>
#include <cstdlib>
#include <filesystem>

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include "harness/diff/diff.h"
#include "harness/engines/interpreter.h"
#include "harness/fuzz/campaign/campaign.h"
#include "harness/reduce/reducer.h"
#include "interpreter/read/load.h"
#include "interpreter/value/cause.h"

namespace {

// A measure of work that does not depend on the machine.
std::atomic<size_t> bytesAllocated = 0;

}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  bytesAllocated += size;
  return std::malloc(std::max<size_t>(size, 1));
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace assay {
namespace {

using reports::Status;

constexpr const char* kProgram = R"(
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = stablehlo.negate %x : tensor<2xi32>
  %1 = stablehlo.multiply %0, %x : tensor<2xi32>
  return %1 : tensor<2xi32>
})";

class AddsForMultiplying : public Pass {
 public:
  std::string name() const override { return "adds"; }
  std::string rewrite(std::string_view program, const RunOptions& /*options*/) override {
    return llvm::join(llvm::split(program, "stablehlo.multiply"), "stablehlo.add");
  }
};

Passes wrongPass() { return {std::make_shared<AddsForMultiplying>()}; }

TEST(Library, DiffGivesATypedFinding) {
  int calls = 0;
  const DiffResult result =
      diff({{"program", kProgram}, stagesOf(wrongPass())}, {.onProgress = [&](const FunctionDiff&) { ++calls; }});
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(result.brokenBy, 0);
  const Finding& finding = result.functions.at(0).conclusion.example.value().finding;
  EXPECT_EQ(finding.kind, FindingKind::wrongValue);
  EXPECT_EQ(finding.value, (Observable{Observable::Kind::result, 0}));
  EXPECT_EQ(finding.difference.value().got, "0");
}

TEST(Library, TheInterpreterAgreesWithItselfAsABackend) {
  Interpreter interpreter;
  EXPECT_EQ(diff({"program", kProgram}, interpreter, {}).functions.at(0).conclusion.status, Status::pass);
}

TEST(Library, ACancelledDiffGivesNoVerdict) {
  Interpreter interpreter;
  for (const int patience : {0, 1, 5, 50}) {
    int asked = 0;
    try {
      diff({"program", kProgram}, interpreter,
           {.compare = {.run = {.isCancelled = [&] { return asked++ >= patience; }}}});
      ADD_FAILURE() << patience;
    } catch (const Error& error) {
      EXPECT_EQ(error.cause, Cause::cancelled) << error.message;
    }
  }
}

TEST(Library, NoFunctionCostsAsMuchAsItsModule) {
  const auto work = [](int functions) {
    std::string text;
    for (int i = 0; i < functions; ++i) {
      text += concat("func.func @f", i, R"((%x: tensor<f32> {assay.input = dense<3.0> : tensor<f32>}) -> tensor<f32> {
  %0 = stablehlo.multiply %x, %x : tensor<f32>
  return %0 : tensor<f32>
}
)");
    }
    const size_t before = bytesAllocated;
    const DiffResult result = diff({{"program", text}, stagesOf(wrongPass())}, {.compare = {.uninterpreted = true}});
    EXPECT_EQ(result.functions.back().conclusion.status, Status::fail);
    return static_cast<double>(bytesAllocated - before);
  };
  work(1);
  // In powers of two, at which vectors grow.
  const double some = work(64);
  const double more = work(128);
  EXPECT_LT((work(256) - more) / 128, 1.02 * (more - some) / 64);
}

TEST(Library, ReduceTakesAnyPass) {
  const ir::Module module = ir::load({"program", kProgram});
  const Suspect suspect{.passes = wrongPass()};
  const Reduction reduction =
      reduce(module.functions()[0], failureOf(module.functions()[0], {}, suspect).value(), suspect);
  EXPECT_EQ(reduction.ops, 1);
  EXPECT_EQ(reduction.failure.finding.op, "stablehlo.multiply");
}

TEST(Library, ACancelledCampaignKeepsItsCount) {
  const std::string folder = testing::TempDir() + "cancelled-campaign";
  int done = 0;
  const fuzz::CampaignResult result = fuzz::runCampaign(
      {.passes = wrongPass(), .run = {.isCancelled = [&] { return done == 2; }}},
      {.dialect = fuzz::dialectNamed("tf"), .outputDir = folder, .onProgress = [&](const fuzz::Progress&) { ++done; }});
  std::filesystem::remove_all(folder);
  EXPECT_EQ(result.tally[fuzz::Fate::passed], 2);
}

}  // namespace
}  // namespace assay
