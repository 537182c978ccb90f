// The smallest failing program so far, and the trial of a smaller one.
#pragma once

#include <memory>
#include <unordered_set>

#include "harness/reduce/reducer.h"
#include "harness/reduce/specimen.h"

namespace assay {

// Whether a wrong result may come from another op afterwards, because the step looks at where it came from.
enum class Blame : uint8_t { stays, mayMove };

class ReductionSearch {
 public:
  ReductionSearch(ir::Function entry, Failure failure, const Suspect& suspect, const ReduceOptions& options);

  // Valid until an attempt succeeds, as are its ops and values.
  const Specimen& best() const { return *best_; }
  // The same, to make several attempts from.
  std::shared_ptr<const Specimen> hold() const { return best_; }
  const Reduction& reduction() const { return reduction_; }
  bool hasBudget() const;
  int64_t steps() const { return steps_; }
  // For a run of a candidate, which may no longer end.
  RunOptions bounded() const;

  // Keeps the changed program if the oracle runs it and it fails as before. An error in making it is a no.
  bool attempt(std::string_view step, Blame blame, const std::function<void(Candidate&)>& change);
  // Looks for the least positive number below `present` with which `change` is kept, by doubling and then bisecting.
  // Returns it, or `present`.
  int64_t attemptLeast(std::string_view step, const Specimen& base, int64_t present,
                       const std::function<void(Candidate&, int64_t)>& change);

 private:
  bool attemptFrom(std::string_view step, Blame blame, const Specimen& base,
                   const std::function<void(Candidate&)>& change);
  void keep(std::string_view step, Failure failure);

  const Suspect& suspect_;
  const ReduceOptions& options_;
  std::shared_ptr<const Specimen> best_;
  Reduction reduction_;
  std::unordered_set<uint64_t> tried_;
  std::unordered_set<uint64_t> blamedElsewhere_;  // of those, the ones that only Blame::stays refused
  int64_t oracleSteps_ = 0;
  int64_t steps_ = 0;
};

// Calls `reduce` with each op of the best program, the last first. It may replace that program.
void forEachOp(const ReductionSearch& search, const std::function<void(ir::Op)>& reduce);

}  // namespace assay
