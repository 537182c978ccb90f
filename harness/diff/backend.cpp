#include "harness/diff/backend.h"

#include "harness/diff/counterexample.h"
#include "harness/diff/divergence.h"
#include "harness/engines/fail_fast.h"

namespace assay {

Comparison compareWithBackend(Engine& backend, ir::Function function, CompareOptions options, ModuleCache& cache) {
  FailFast engine(backend);
  options.engine = &engine;
  Comparison comparison = compareFunctions(function, function, options, cache);
  reports::Conclusion& conclusion = comparison.conclusion;
  if (comparison.counterexample) {
    conclusion.divergence = findDivergence(backend, function, *comparison.counterexample, options.run, options.leeway);
    checkCancelled(options.run);
    if (mayHaveDrifted(function, *comparison.counterexample, *conclusion.divergence, cache)) {
      conclusion.status = reports::Status::inconclusive;
      conclusion.doubt = reports::Doubt::drift;
      comparison.counterexample.reset();
    }
  }
  if (conclusion.status == reports::Status::fail || !engine.breakdown()) return comparison;

  const auto& [error, inputs] = *engine.breakdown();
  Trial last = attemptOn(engine, function, inputs, options.run, cache);
  last.inputs = inputs;
  last.finding = *findingOf(error);
  Comparison broken{reports::stoppedBy(error)};
  broken.conclusion.example = exampleOf(last);
  broken.conclusion.ops = std::move(conclusion.ops);
  if (!last.before.error) broken.counterexample = std::move(last);
  return broken;
}

}  // namespace assay
