#include "harness/reduce/reducer.h"

#include "harness/reduce/buffers.h"
#include "harness/reduce/dimensions.h"
#include "harness/reduce/path.h"
#include "harness/reduce/repetition.h"
#include "harness/reduce/structure.h"
#include "harness/reduce/values.h"
#include "interpreter/rewrite/comment.h"
#include "reports/finding.h"

namespace assay {

std::string headingOf(const Failure& failure, const ReduceOptions& options, const Engine* backend) {
  std::string heading = concat(reports::headline(failure.finding), ": ", failure.text);
  if (!heading.ends_with('\n')) heading += '\n';
  if (!options.command.empty()) heading += concat("Command: ", options.command, "\n");
  heading += "Versions: assay " ASSAY_VERSION;
  if (backend != nullptr) heading += concat("; ", backend->name(), " ", backend->version());
  return ir::commented(heading);
}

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
    repeat({dropResults, returnEarly, returnBuffers, startAtBuffers, lowerBounds, takePaths, makeArguments,
            startLoopsLater, cutDatasets, inlineBlocks, bypassOps, returnOneOp, makeConstants});
  } while (repeat({shrinkDimensions, shortenLoops, simplifyValues}));
  Reduction reduction = search.reduction();
  reduction.isFinished = search.hasBudget();
  return reduction;
}

}  // namespace assay
