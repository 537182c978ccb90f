// Runs two functions on one input, and judges what they do.
#pragma once

#include "checkers/equivalence.h"
#include "harness/diff/subject.h"

namespace assay {

// What became of one input.
struct Trial {
  enum class Standing : uint8_t {
    compared,
    raised,       // BEFORE raises, so AFTER is free
    unspecified,  // so is all that BEFORE gives
    clipped,      // they differ, but the input lies outside the range that AFTER was quantized for
    stuck,        // one of them met a limit or an unsupported op
  };

  Standing standing = Standing::compared;
  Agreement agreement = Agreement::identical;
  Finding finding;  // unless they are identical
  double allowed = 0;
  bool needsSpecial = false;      // an input is special, or a run left the finite numbers
  bool differsUnderMark = false;  // where BEFORE is unspecified
  Tensors leaves;
  Tensors inputs;  // as they were before any run; set once it is a counterexample
  Behavior before;
  Behavior after;
};

// NaN, an infinity, -0, or a number near either end of its type.
bool isSpecial(double x, ElementType type);

class Pair {
 public:
  using Builder = std::function<Tensors(const Tensors& leaves)>;

  Pair(ir::Function before, ir::Function after, const Registry& registry, RunOptions options, ModuleCache& cache,
       Engine* engine = nullptr);

  // `build` makes the inputs anew for each run. An input that BEFORE is not known to finish on is `guessed`, and gets
  // little more room than the others took.
  Trial attempt(const Tensors& leaves, const Builder& build, bool guessed = false);

  const Subject& before() const { return before_; }
  const Subject& after() const { return after_; }
  int64_t work() const { return work_; }

 private:
  // The other roundings of one function.
  struct Variations {
    Roundings of(const Observable& name) const;

    Behavior wide;
    std::vector<Behavior> jittered;
  };

  void judge(Trial& trial, const Variations& ofBefore, const Variations& ofAfter) const;
  void investigate(Trial& trial, const Builder& build, const RunOptions& options);
  // With little more room than earlier runs took.
  RunOptions bounded() const;
  void explainLimit(Trial& trial, const RunOptions& patient) const;
  Behavior charged(Behavior behavior);

  Subject before_;
  Subject after_;
  RunOptions options_;
  int64_t work_ = 0;
  int64_t mostSteps_ = 0;
  int64_t largestTensor_ = 0;
};

}  // namespace assay
