// Looks for an explanation of each element in which two runs differ, with as few further runs as it can.
#pragma once

#include "harness/diff/decisions.h"
#include "harness/diff/leeway.h"
#include "harness/diff/subject.h"
#include "harness/diff/tracer.h"
#include "harness/diff/trial.h"

namespace assay {

class Inquiry {
 public:
  // The trial holds both true runs, and BEFORE's has ended without an error. `inputs` makes them anew for each run.
  Inquiry(Trial& trial, Subject& before, Subject& after, std::function<Tensors()> inputs, RunOptions options,
          const Leeway& leeway);

  // Completes the trial. Returns the work that this took.
  int64_t conduct();

 private:
  struct Question {
    Observable name;
    std::optional<size_t> position;  // among BEFORE's values
    ResultJudge judge;
  };

  Subject& subject(Party party) { return party == Party::before ? before_ : after_; }
  Behavior& behavior(Party party) { return party == Party::before ? trial_.before : trial_.after; }
  // The parties that can be run otherwise.
  std::vector<Party> parties() const;
  size_t mostRuns() const;
  Behavior run(Party party, Perturber* perturber, uint64_t choice = 0);
  Behavior runJittered(Party party, uint64_t seed);
  // It touches nothing of the other party, and counts no work.
  Behavior jittered(Party party, uint64_t seed, Tensors inputs, const RunOptions& options);

  void judgeError();
  void pose();
  bool has(Agreement agreement) const;
  bool hasFinding() const { return has(Agreement::wrong) || has(Agreement::special); }
  bool isExplained() const { return !hasFinding() && !has(Agreement::unstable) && !has(Agreement::open); }
  void note(Party party, Variation variation, const Behavior& varied);

  void compareThroughChoices();
  void explain();
  void widen(Party party);
  void jitter(size_t first, size_t end);
  // Calls `meanwhile`. Where that pays, another thread makes some of these jittered runs of AFTER, in order.
  std::vector<Behavior> jitterAhead(size_t first, size_t end, const std::function<void()>& meanwhile);
  void useLicences(size_t first, size_t end);
  void excuseSpecials();
  void excuseSaturation();
  bool findSharedDecisions();
  void reopenUnstable();
  // For each question, which elements depend on the source in one of these parties.
  std::vector<ResultJudge::Test> trace(Tracer::Source source, const std::vector<Party>& among);
  void conclude();

  Trial& trial_;
  Subject& before_;
  Subject& after_;
  std::function<Tensors()> inputs_;
  RunOptions options_;
  Leeway leeway_;
  Room room_;
  std::vector<Question> questions_;
  std::vector<ResultJudge::Test> quantized_;      // by question, if either party quantizes
  std::array<std::vector<Behavior>, 2> choices_;  // by party, the runs under other legal signs and orders
  std::array<std::optional<Decisions>, 2> shared_;
  std::array<bool, 2> hasLicences_{true, true};
  bool promisesLevels_;
  int wideRuns_ = 0;
  int64_t work_ = 0;
};

}  // namespace assay
