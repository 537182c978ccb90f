// Looks inside the runs of two functions on one trial: how their conditions come out, and where their values differ.
#pragma once

#include "harness/inputs/pool.h"
#include "harness/inputs/probe.h"

namespace assay {

class Insight {
 public:
  struct Signs {
    std::vector<Trait> traits;
    // An op got clearly different values as one operand, and the same as all others. Another trial may carry that
    // difference to the results.
    bool hasSplit = false;
    bool isBlurred = false;  // values differ, but only as rounding may make them
    int64_t work = 0;        // in elements compared
  };

  Insight(const Dataflow& before, const Dataflow& after);

  // For a run of BEFORE (0) or of AFTER (1). It forgets that function's last run, and tells `next` all that it hears.
  Listener& listener(size_t side, Listener& next);
  // Whether a run of AFTER can show anything.
  bool hasTwins() const { return !twins_.empty(); }
  // Of the last two runs.
  Signs signs() const;

 private:
  struct Count {
    int64_t trues = 0;
    int64_t total = 0;
  };
  struct Ear : Listener {
    void onOperands(size_t instance, Operands operands) override;
    void onResult(size_t instance, const Tensor& result) override;

    std::multimap<size_t, std::pair<size_t, size_t>> watched;  // by instance, an operand and its twin
    std::vector<bool> isCounted;                               // of each instance
    Listener* next = nullptr;
    std::vector<Tensors> values;  // of each twin, each time that its op ran
    int64_t held = 0;
    std::map<size_t, Count> counts;
  };

  std::vector<Dataflow::Twin> twins_;
  std::array<Ear, 2> ears_;
};

}  // namespace assay
