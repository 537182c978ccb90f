// The smallest pair of programs so far that differ, and the trial of a smaller one.
#pragma once

#include <memory>

#include "harness/reduce/pair_reducer.h"
#include "harness/reduce/specimen.h"

namespace assay {

// BEFORE and AFTER.
template <class T>
using Both = std::array<T, 2>;

class PairSearch {
 public:
  using Change = std::function<void(const Both<Candidate*>&)>;

  PairSearch(ir::Function before, ir::Function after, const Trial& trial, const CompareOptions& compare,
             const ReduceOptions& options);

  // Valid until an attempt succeeds, as are their ops and values.
  Both<const Specimen*> best() const { return {best_[0].get(), best_[1].get()}; }
  const Reduction& reduction() const { return reduction_; }
  bool hasBudget() const;
  int64_t steps() const { return steps_; }

  // Keeps the changed pair if it differs as before. An error in making it is a no.
  bool attempt(std::string_view step, const Change& change);
  // Whether the changed pair would agree.
  bool wouldAgree(const Change& change);

 private:
  using Specimens = Both<std::unique_ptr<const Specimen>>;

  Specimens changed(const Change& change) const;
  Comparison compare(const Specimens& pair);
  void keep(std::string_view step, Specimens pair, const Trial& trial);

  CompareOptions compare_;
  const ReduceOptions& options_;
  Specimens best_;
  Reduction reduction_;
  int64_t steps_ = 0;
};

}  // namespace assay
