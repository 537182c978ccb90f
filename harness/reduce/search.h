// The smallest failing program so far, and the trial of a smaller one.
#pragma once

#include <memory>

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
  const Reduction& reduction() const { return reduction_; }
  bool hasBudget() const { return reduction_.trials < options_.maxTrials; }
  int64_t steps() const { return steps_; }
  // For a run of a candidate, which may no longer end.
  RunOptions bounded() const;

  // Each keeps the new program if the oracle runs it and it fails as before. An error in making it is a no.
  bool attempt(std::string_view step, Blame blame, const std::function<void(Candidate&)>& change);
  bool attemptProgram(std::string_view step, Blame blame, const std::function<std::pair<std::string, Tensors>()>& make);

 private:
  void keep(std::string_view step, Failure failure);

  const Suspect& suspect_;
  const ReduceOptions& options_;
  std::unique_ptr<Specimen> best_;
  Reduction reduction_;
  std::unordered_set<uint64_t> tried_;
  int64_t oracleSteps_ = 0;
  int64_t steps_ = 0;
};

}  // namespace assay
