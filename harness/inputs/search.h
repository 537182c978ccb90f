// Finds inputs on which a function runs. The seed decides all, and budgets count tries and work, not time.
#pragma once

#include <memory>

#include "harness/inputs/domain.h"
#include "harness/inputs/evidence.h"
#include "harness/inputs/flow.h"
#include "harness/inputs/mutation.h"
#include "interpreter/ops/builtin.h"

namespace assay {

class InputSearch {
 public:
  InputSearch(ir::Function entry, RunOptions options, const Registry& registry = builtinOps());
  // With a program that may have verified the function, and so have bound it already.
  InputSearch(ir::Function entry, RunOptions options, std::unique_ptr<Program> program);

  // From now on the variables and tables that the function names count as set up before it runs, as by a caller.
  void presetState() { presetsState_ = true; }

  // From now on each trial is confined to these ranges before it runs.
  void confineTo(LeafRanges ranges) { ranges_ = std::move(ranges); }

  // Repairs failing trials until one runs. Returns whether one did.
  bool findFirst();
  // After findFirst: varies what ran, hostilely too, until every branch has been entered or the budget is spent.
  void coverBranches(bool drawsSpecial = true);
  // After findFirst: another trial of this flavor that runs, if a few tries give one.
  std::optional<Tensors> another(Flavor flavor);

  // A trial is the leaves of this blueprint.
  const Blueprint& blueprint() const { return blueprint_; }
  // The first trial that ran and each that entered a new branch.
  const std::vector<Tensors>& found() const { return found_; }
  // The trial that got furthest, and its error if it had one.
  const Tensors& best() const { return best_; }
  const std::optional<Error>& bestError() const { return bestAttempt_->error; }

  // The first unsupported op or internal fault that any trial met.
  const std::optional<Error>& obstacle() const { return obstacle_; }
  std::optional<Error> wrongDeclaration() const { return evidence_.wrongDeclaration(); }
  std::vector<Branch> unreached() const;
  int tries() const { return tries_; }
  int64_t work() const { return work_; }
  const OpUsage& usage() const { return program_->usage(); }

 private:
  std::shared_ptr<const Attempt> attempt(const Tensors& trial);
  bool climb(Tensors& trial, int tries);
  bool hasBudget() const;

  ir::Function entry_;
  RunOptions options_;
  std::unique_ptr<Program> program_;
  Blueprint blueprint_;
  Mutator mutator_;
  Evidence evidence_;
  std::vector<Branch> branches_;
  int64_t maxTensorBytes_;
  int64_t maxSteps_;
  int64_t maxCallDepth_;
  bool presetsState_ = false;
  LeafRanges ranges_;

  std::vector<Tensors> found_;
  Tensors best_;
  std::shared_ptr<const Attempt> bestAttempt_;
  std::optional<Error> obstacle_;
  std::unordered_set<void*> reached_;
  std::set<size_t> errorDigests_;
  int repeats_ = 0;
  int tries_ = 0;
  int64_t work_ = 0;
};

}  // namespace assay
