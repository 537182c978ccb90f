#include "harness/reduce/modules.h"

#include "harness/inputs/entry.h"
#include "harness/reduce/pair_reducer.h"

namespace assay {

Reduced reduceModules(const ir::Module& before, const ir::Module& after, const std::string& entry,
                      const CompareOptions& compare, const ReduceOptions& options) {
  const bool hasOneEntry = !entry.empty() || compare.inputs || before.functions().empty();
  const Counterparts counterparts(before, after);
  ModuleCache cache;
  std::optional<reports::Conclusion> obstacle;
  for (const ir::Function function : hasOneEntry ? std::vector{findEntry(before, entry)} : comparedFunctions(before)) {
    const ir::Function other = counterparts.of(function);
    const Comparison comparison = other ? compareFunctions(function, other, compare, cache)
                                        : Comparison{reports::inconclusive(reports::Doubt::noCounterpart)};
    if (comparison.counterexample) {
      return reducePair(function, cache.conventions().aligned(function, other), *comparison.counterexample, compare,
                        options);
    }
    if (!obstacle && comparison.conclusion.status != reports::Status::pass) obstacle = comparison.conclusion;
  }
  if (!obstacle) return "no input shows one";
  if (obstacle->status == reports::Status::inconclusive) return reasonOf(*obstacle);
  if (obstacle->status == reports::Status::fail)
    unsupported("this finding has no input to reduce: ", reasonOf(*obstacle));
  throw Error(*obstacle->error);
}

}  // namespace assay
