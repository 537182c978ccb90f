// Runs two functions on one input, and judges what they do.
#pragma once

#include "harness/diff/leeway.h"
#include "harness/diff/subject.h"
#include "harness/diff/trial.h"

namespace assay {

class Pair {
 public:
  using Builder = std::function<Tensors(const Tensors& leaves)>;

  // What earlier trials have shown of the room that a run needs.
  struct Experience {
    int spreadsLeft = 0;  // inputs that are yet to be tried with spread buffers too
    int64_t mostSteps = 0;
    int64_t largestTensor = 0;
    // The most that BEFORE took on an input that was not guessed.
    int64_t usualSteps = 0;
    int64_t usualTensor = 0;
  };

  Pair(ir::Function before, ir::Function after, const Registry& registry, RunOptions options, ModuleCache& cache,
       Engine* engine = nullptr, Leeway leeway = {});

  // `build` makes the inputs anew for each run. An input that BEFORE is not known to finish on is `guessed`, and gets
  // little more room than the others took.
  Trial attempt(const Tensors& leaves, const Builder& build, bool guessed = false);
  // For the unseeded draws of the attempts from now on.
  void reseed(uint64_t seed) { options_.seed = seed; }

  const Subject& before() const { return before_; }
  const Subject& after() const { return after_; }
  int64_t work() const { return work_; }
  Experience& experience() { return experience_; }

  using Reach = std::array<Subject::Reach, 2>;
  Reach reach() const { return {before_.reach(), after_.reach()}; }
  void add(const Reach& ofCopy);

 private:
  Trial attemptAsPlaced(const Tensors& leaves, const Builder& build, bool guessed);
  // With little more room than earlier runs took.
  RunOptions bounded() const;
  void explainLimit(Trial& trial, const RunOptions& patient) const;
  Behavior charged(Behavior behavior);

  Subject before_;
  Subject after_;
  std::vector<ir::Op> globalsOfBefore_;  // the external ones
  std::vector<ir::Op> globalsOfAfter_;
  RunOptions options_;
  Leeway leeway_;
  Experience experience_;
  int64_t work_ = 0;
};

}  // namespace assay
