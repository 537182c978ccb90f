// Chooses the inputs on which two functions are compared. docs/design/inputs.md describes how.
#pragma once

#include <chrono>

#include "harness/inputs/aim.h"
#include "harness/inputs/breeder.h"
#include "harness/inputs/drawer.h"
#include "harness/inputs/insight.h"
#include "harness/inputs/search.h"
#include "harness/inputs/targets.h"

namespace assay {

// Compares the functions on the trials that an explorer offers. BEFORE runs on each.
class Examiner {
 public:
  enum class Origin : uint8_t { healthy, drawn, aimed };

  virtual ~Examiner() = default;
  // Gives the work that it took, unless the trial did not count.
  virtual std::optional<int64_t> examine(const Tensors& leaves, Origin origin) = 0;
  virtual bool isSettled() const = 0;
  // Whether NaN, the infinities and their like are worth trying.
  virtual bool wantsSpecial() const = 0;
};

class Explorer {
 public:
  struct Options {
    RunOptions run;
    std::vector<Domain> domains;
    std::vector<Tensors> samples;
    bool isBrief = false;  // as where each trial goes through another process
  };

  Explorer(ir::Function before, ir::Function after, const Registry& registry, Options options);

  // Returns whether BEFORE runs on any trial.
  bool explore(Examiner& examiner);

  // The inputs for a trial, with new objects each time.
  Tensors build(const Tensors& leaves) const { return search_.blueprint().build(confined(leaves, ranges_)); }
  // Why no trial ran.
  Error failure() const { return search_.obstacle().value_or(*search_.bestError()); }
  // An unsupported op or an internal fault that kept trials from a part of BEFORE.
  const std::optional<Error>& obstacle() const { return obstacle_; }
  // Those nearest to where the functions part come first.
  std::vector<reports::UnseenSide> unseenSides() const;

 private:
  using Origin = Examiner::Origin;

  void findBases();
  const Base& nextBase();
  bool offer(Tensors trial, Origin origin);
  bool draw();
  bool aim();
  Tensors witness(const Targets& targets, const Target& target, bool isOwn);
  void aimAt(size_t side, Target& target);
  bool conjoin();
  bool breed();
  std::vector<Tensors> aimedFrom(const Tensors& parent, const Base& base);
  bool hasLead() const;
  void drawAndAim(int64_t mostWork);
  int64_t work() const;
  bool mayGoOn() const;

  Options options_;
  Random random_;
  InputSearch search_;
  const std::vector<Leaf>& leaves_;
  LeafRanges ranges_;
  std::array<Probe, 2> probes_;
  Constants constants_;
  std::array<Targets, 2> targets_;
  Stylist stylist_;
  Drawer drawer_;
  Insight insight_;
  Pool pool_;
  bool isEdit_;
  std::vector<Base> bases_;
  std::vector<Base> samples_;
  Examiner* examiner_ = nullptr;
  std::optional<Error> obstacle_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int64_t ownWork_ = 0;  // of drawing and examining
  int compared_ = 0;
  int draws_ = 0;
  int overlong_ = 0;
  size_t conjoined_ = 0;
  int barren_ = 0;  // children in a row without a new trait
};

}  // namespace assay
