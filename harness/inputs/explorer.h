// Chooses the inputs on which two functions are compared. docs/design/inputs.md describes how.
#pragma once

#include <chrono>

#include "harness/inputs/aim.h"
#include "harness/inputs/backlog.h"
#include "harness/inputs/breeder.h"
#include "harness/inputs/drawer.h"
#include "harness/inputs/scout.h"
#include "harness/inputs/search.h"
#include "harness/inputs/targets.h"

namespace assay {

// Compares the functions on the trials that an explorer offers. BEFORE runs on each.
class Examiner {
 public:
  enum class Origin : uint8_t { healthy, drawn, aimed };

  // Runs on the explorer's thread, in the trial's turn. Gives the work that it took, unless the trial did not count.
  using Ruling = std::function<std::optional<int64_t>()>;
  // Runs on any thread, and only if BEFORE runs on the trial.
  using Hearing = std::function<Ruling(Hand)>;

  virtual ~Examiner() = default;
  virtual Hearing examine(const std::shared_ptr<const Tensors>& leaves, Origin origin) = 0;
  virtual bool isSettled() const = 0;
  // Whether NaN, the infinities and their like are worth trying.
  virtual bool wantsSpecial() const = 0;
};

class Explorer {
 public:
  // Other threads that run trials, each on copies of the functions.
  struct Helpers {
    using Use = std::function<void(ir::Function before, ir::Function after, const Registry&)>;

    int64_t count = 0;
    // Runs on such a thread, with the options for its runs.
    std::function<void(Hand, const RunOptions&, const Use&)> lendCopies;
  };

  struct Options {
    RunOptions run;
    std::vector<Domain> domains;
    std::vector<Tensors> samples;
    bool isBrief = false;  // as where each trial goes through another process
    // With these, even if they are none, the search hears of each trial a few trials later.
    std::optional<Helpers> helpers;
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

  std::array<Probe, 2> probesOf(ir::Function before, ir::Function after, const Registry& registry,
                                const RunOptions& run) const;
  void help(Hand hand, const std::function<bool()>& isClosed, const std::function<void()>& serve);
  void search();
  void findBases();
  const Base& nextBase();
  // `otherwise` is called if BEFORE does not run on it.
  void offer(Tensors trial, Origin origin, const std::function<void()>& otherwise = nullptr);
  void learn(const std::shared_ptr<const Tensors>& trial, const Scout::Report& report);
  bool draw();
  void drawResized(const Base& base, int turn);
  void drawUsual(const Base& base);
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
  std::array<std::vector<Boundary>, 2> boundaries_;  // of the targets
  Scout scout_;
  std::vector<Scout*> scouts_;  // by hand
  Pool pool_;
  bool isEdit_;
  std::vector<Base> bases_;
  std::vector<Base> samples_;
  Examiner* examiner_ = nullptr;
  std::optional<Error> obstacle_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Backlog backlog_;
  int64_t drawingWork_ = 0;
  int compared_ = 0;
  int draws_ = 0;
  int overlong_ = 0;
  size_t conjoined_ = 0;
  // Trials that gave signs.
  int signs_ = 0;
  int blurred_ = 0;
  bool hasSeenSplit_ = false;
  int barren_ = 0;  // children in a row without a new trait
};

}  // namespace assay
