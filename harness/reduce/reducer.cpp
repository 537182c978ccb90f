#include "harness/reduce/reducer.h"

#include "harness/reduce/dimensions.h"
#include "harness/reduce/path.h"
#include "harness/reduce/repetition.h"
#include "harness/reduce/structure.h"
#include "harness/reduce/values.h"

namespace assay {

Reduction reduce(ir::Function entry, Failure failure, const Suspect& suspect, const ReduceOptions& options) {
  ReductionSearch search(entry, std::move(failure), suspect, options);
  // Cheap steps that remove much come first, and values are touched only once the ops are few.
  const auto repeat = [&](std::initializer_list<void (*)(ReductionSearch&)> reductions) {
    const int64_t first = search.steps();
    for (int64_t before = -1; before != search.steps() && search.hasBudget();) {
      before = search.steps();
      for (const auto reduction : reductions) reduction(search);
    }
    return search.steps() != first;
  };
  do {
    repeat({dropResults, returnEarly, lowerBounds, takePaths, makeArguments, startLoopsLater, cutDatasets, inlineBlocks,
            bypassOps, returnOneOp, makeConstants});
  } while (repeat({shrinkDimensions, simplifyValues}));
  Reduction reduction = search.reduction();
  reduction.isFinished = search.hasBudget();
  return reduction;
}

}  // namespace assay
