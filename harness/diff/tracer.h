// Marks some elements while a function runs, so that its results show which of theirs depend on them.
#pragma once

#include <unordered_map>

#include "harness/diff/special.h"
#include "harness/diff/substitution.h"
#include "interpreter/exec/perturber.h"

namespace assay {

class Tracer : public Perturber {
 public:
  enum class Source : uint8_t {
    specialInputs,
    licensedRange,  // operands for which their op promises nothing; see Licence::Range
    quantization,   // levels, and floats that an op quantizes by itself
    saturation,     // computed levels at an end of their range
  };

  Tracer(ir::Function entry, Source source) : entry_(entry), source_(source) {}

  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

  // An open element carries no trace. It may depend on the source all the same, unless the run never met that.
  bool mayHaveMetSource() const { return source_ != Source::licensedRange || metLicensed_; }

 private:
  void traceRange(ir::Op op, std::span<Tensor* const> operands);

  ir::Function entry_;
  Source source_;
  bool metLicensed_ = false;
  Substitution substitution_;
  std::unordered_map<void*, Licence::Range> ranges_;
  std::unordered_map<void*, bool> hadFiniteTerms_;  // by op, for those that sum in an order of their own
};

}  // namespace assay
