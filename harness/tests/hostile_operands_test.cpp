// Every op of the corpus, given operands of wrong ranks, sizes and types and with extreme values, gives a result or a
// clean error. Contradictions are let through, as by --shapes warn, so that the kernels see those operands.
#include <gtest/gtest.h>

#include "harness/cases/discovery.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/values.h"
#include "harness/workers/pool.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

constexpr int kCasesPerModule = 3;
constexpr int kTrialsPerCase = 12;

Tensor spoiled(const Tensor& input, Random& random) {
  if (input.type().storage() == Storage::handle || input.type().is(kOpaque)) return input;
  Shape shape = input.shape();
  ElementType type = input.type();
  const int64_t change = random.between(0, 7);
  if (change == 0) shape.push_back(random.between(0, 2));
  if (change == 1 && !shape.empty()) shape.pop_back();
  if (change == 2) shape.clear();
  if ((change == 3 || change == 4) && !shape.empty()) shape[random.bits() % shape.size()] = random.between(0, 3);
  if (change == 5) type = random.pick({dtype::i1, dtype::i8, dtype::i64, dtype::f16, dtype::c64, dtype::string});
  return drawTensor(type, shape, random.pick({Flavor::ordinary, Flavor::special}), random);
}

void spoilAndRun(ir::Function function, const Tensors& inputs, uint64_t seed) {
  Random random(seed);
  Program program(builtinOps());
  for (int trial = 0; trial < kTrialsPerCase; ++trial) {
    Tensors spoilt = adoptInputs(function, inputs);
    try {
      do {
        Tensor& input = spoilt[random.bits() % spoilt.size()];
        input = spoiled(input, random);
      } while (random.chance(0.3));
      program.run(function, spoilt, {.maxSteps = 5000, .maxCallDepth = 50, .onContradiction = [](const Error&) {}});
    } catch (const Error& error) {
      if (error.kind == ErrorKind::internal) throw;
    }
  }
}

void findSpoiledCases(const std::string& path, const CaseOptions& options, const CaseSink& sink) {
  tensorLimits().bytes = 1 << 20;
  CaseFile file(programOf(path), options);
  const CaseSink dropped = [](const Case&) {};
  file.forEachModule(dropped, [&](const ir::Source&, const ir::Module& module) {
    std::vector<ir::Function> functions = module.functions();
    std::erase_if(functions, [](ir::Function function) { return !function.argumentAttribute(0, "assay.input"); });
    Random(options.run.seed).shuffle(functions);
    functions.resize(std::min<size_t>(functions.size(), kCasesPerModule));
    for (const ir::Function function : functions) {
      const std::string id = file.idOf(function);
      sink({id, path, 0, [&](CaseResult&) {
              Tensors inputs;
              while (const ir::Attribute input = function.argumentAttribute(inputs.size(), "assay.input")) {
                inputs.push_back(ir::literalValue(input));
              }
              spoilAndRun(function, inputs, hashOfId(id) + options.run.seed);
            }});
    }
  });
}

TEST(HostileOperands, GiveAResultOrACleanError) {
  reports::Report report;
  // --gtest_random_seed tries other operands.
  const RunOptions options{.seed = static_cast<uint64_t>(GTEST_FLAG_GET(random_seed)), .maxSeconds = 20};
  runJob({.paths = discover({"corpus"}), .find = findSpoiledCases, .options = {options}, .workers = 2}, report,
         [](size_t) {});
  EXPECT_GT(report.count(Status::pass), 1000);
  for (const CaseResult& result : report.cases) {
    EXPECT_TRUE(result.status != Status::crash && result.status != Status::limit) << result.id << ": " << result.reason;
  }
}

}  // namespace
}  // namespace assay
