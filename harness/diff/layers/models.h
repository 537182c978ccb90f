// Runs the two models on one input, and books what that shows.
#pragma once

#include "harness/diff/layers/ledger.h"
#include "harness/diff/layers/pairing.h"
#include "reports/conclusion.h"

namespace assay::layers {

class Models {
 public:
  struct Outcome {
    std::optional<reports::Conclusion> ending;  // after which no input is tried
    std::optional<Error> refusal;               // of the input, by BEFORE
    std::optional<reports::LayerFault> beforeFault;
    bool isBooked = false;
    int64_t work = 0;  // in elements of AFTER's run
  };

  // The pairing must outlive it.
  Models(ir::Function before, ir::Function after, const Pairing& pairing, const RunOptions& options, bool isStream)
      : pairing_(pairing), before_(before, options, isStream), after_(after, options, isStream) {}

  // The inputs are real, and in BEFORE's order.
  Outcome attempt(const Tensors& inputs, Source source, Ledger& ledger);

  ir::Function before() const { return before_.entry(); }
  ir::Function after() const { return after_.entry(); }
  // Those of both modules, in an order that their copies share.
  std::vector<ir::Op> ops() const;
  OpUsage usage() const;

 private:
  bool runBefore(const Tensors& inputs, Source source, Outcome& outcome);
  bool runAfter(const Tensors& inputs, const Tensors& ordered, Outcome& outcome);
  std::optional<reports::LayerFault> faultOfBefore();

  const Pairing& pairing_;
  Model before_;
  Model after_;
};

}  // namespace assay::layers
