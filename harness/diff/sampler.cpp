#include "harness/diff/sampler.h"

#include <algorithm>

#include "harness/diff/counterexample.h"
#include "harness/diff/hands.h"
#include "harness/diff/input_space.h"
#include "harness/diff/proof/proof.h"
#include "harness/diff/special.h"
#include "harness/diff/verdict.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/explorer.h"
#include "interpreter/math/cpu.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"

namespace assay {
namespace {

template <class Change>
Tensors withFloats(Tensors leaves, Change change) {
  for (Tensor& leaf : leaves) {
    if (!leaf.type().is(kReal) || leaf.size() == 0) continue;
    std::vector<double> values = toVector<double>(leaf);
    for (const double first = values[0]; double& value : values) value = change(value, first, leaf.type());
    leaf = fromVector(leaf.type(), leaf.shape(), values);
  }
  return leaves;
}

class Sampler : Examiner {
 public:
  Sampler(ir::Function before, ir::Function after, const CompareOptions& options, ModuleCache& cache)
      : before_(before),
        options_(options),
        registry_(registryFor(before, cache)),
        pair_(before, after, registry_, options.run, cache, options.engine, options.leeway) {}

  Comparison run() {
    const std::optional<Tensors> given = options_.inputs ? options_.inputs : inputsInAttributes(before_);
    if (given) tryGiven(*given);
    if (!options_.inputs && !inputTypes(before_).empty() && !verdict_.isSettled()) tryGenerated();
    const bool isProved = !verdict_.isSettled() && !verdict_.hasFinding() && tryProof();
    // A run that was cut short proves nothing.
    checkCancelled(options_.run);
    Comparison comparison = verdict_.conclude(pair_);
    comparison.conclusion.coverage.unseenSides = std::move(unseenSides_);
    comparison.conclusion.isOfBackend = options_.engine != nullptr;
    comparison.tried = std::move(tried_);
    comparison.tried.merge(given_);
    if (isProved) noteProof(comparison.conclusion);
    for (const Subject* subject : {&pair_.before(), &pair_.after()})
      addUsage(subject->usage(), comparison.conclusion.ops);
    return comparison;
  }

 private:
  const Registry& registryFor(ir::Function before, ModuleCache& cache) const {
    return options_.uninterpreted ? cache.uninterpretedOps(before) : builtinOps();
  }

  void add(Trial trial, const Pair::Builder& build, bool shrinks) {
    if (verdict_.wouldShow(trial)) {
      if (shrinks && trial.isFinding()) trial = shrunk(std::move(trial), pair_, build);
      trial.inputs = build(trial.leaves);
    }
    if (trial.standing == Trial::Standing::stuck && !trial.before.error) trial.inputs = build(trial.leaves);
    verdict_.add(std::move(trial));
  }

  void tryGiven(const Tensors& inputs) {
    const Pair::Builder build = [&](const Tensors& leaves) { return adoptInputs(before_, leaves); };
    // As the function takes them, so that their floats can be told.
    Tensors leaves = build(inputs);
    for (size_t i = 0; i < leaves.size(); ++i) {
      if (leaves[i].type().storage() == Storage::handle) leaves[i] = inputs[i];
    }
    Trial trial = pair_.attempt(leaves, build);
    verdict_.isGiven = true;
    given_.insert(digestOf(leaves));
    // A NaN in one place must not excuse a wrong value in another.
    if (trial.agreement == Agreement::special || trial.agreement == Agreement::excused) {
      const auto calm = [](double x, double, ElementType type) { return isSpecial(x, type) ? 1 : x; };
      Trial calmer = pair_.attempt(withFloats(leaves, calm), build, true);
      if (calmer.standing == Trial::Standing::compared && calmer.agreement == Agreement::wrong)
        trial = std::move(calmer);
    }
    add(std::move(trial), build, false);
  }

  void tryGenerated() {
    for (const Tensors& sample : options_.samples) {
      if (!verdict_.isSettled()) tryGiven(sample);
    }
    verdict_.isGiven = false;
    verdict_.hasFewInputs = hasFewInputs(before_, options_.domains, options_.run.vscale);
    Explorer::Options exploring{options_.run, options_.domains, options_.samples,
                                options_.engine != nullptr || options_.isBrief};
    if (std::optional<Tensors> declared = inputsInAttributes(before_))
      exploring.samples.push_back(std::move(*declared));
    const int64_t helpers = options_.copies ? std::min(math::threadsAtHand() - 1, options_.copies->most) : 0;
    if (options_.copies) exploring.helpers = {helpers, std::bind_front(&Sampler::lendCopies, this)};
    Explorer explorer(before_, pair_.after().function(), registry_, std::move(exploring));
    build_ = std::bind_front(&Explorer::build, &explorer);
    hands_.emplace(pair_, build_, helpers);
    if (!explorer.explore(*this)) verdict_.noteNoInput(explorer.failure());
    hands_->finish();
    if (explorer.obstacle()) verdict_.noteObstacle(*explorer.obstacle());
    unseenSides_ = explorer.unseenSides();
  }

  void lendCopies(Hand hand, const RunOptions& run, const Explorer::Helpers::Use& use) {
    options_.copies->lend([&](ir::Function before, ir::Function after) {
      ModuleCache cache;
      const Registry& registry = registryFor(before, cache);
      Pair copy(before, cache.conventions().aligned(before, after), registry, run, cache, nullptr, options_.leeway);
      hands_->join(hand, copy, [&] { use(before, copy.after().function(), registry); });
    });
  }

  Hearing examine(const std::shared_ptr<const Tensors>& leaves, Origin origin) override {
    if (!tried_.insert(digestOf(*leaves)).second) return [](Hand /*hand*/) { return [] { return 0; }; };
    const Hands::Order order{leaves, options_.run.seed + tried_.size(), origin != Origin::healthy, pair_.experience()};
    return [this, order](Hand hand) {
      return [this, order, hand, outcome = hands_->run(hand, order)]() mutable {
        return rule(order, std::move(outcome), hand);
      };
    };
  }

  std::optional<int64_t> rule(const Hands::Order& order, Hands::Outcome outcome, Hand hand) {
    const Trial& trial = outcome.trial;
    const bool isKept = trial.standing == Trial::Standing::stuck || verdict_.wouldShow(trial);
    if (isKept && hand != kOwnHand) outcome = hands_->run(kOwnHand, order);
    hands_->adopt(order, outcome);
    return addGenerated(std::move(outcome.trial), order.isGuessed) ? std::optional(outcome.work) : std::nullopt;
  }

  // Returns whether it ran to its end.
  bool addGenerated(Trial trial, bool isGuessed) {
    const std::optional<Error>& error = trial.before.error ? trial.before.error : trial.after.error;
    const bool isCutShort = isGuessed && error && error->kind == ErrorKind::limit;
    // An AFTER that does not end, on an input that BEFORE takes in its stride, is not to be passed over.
    if (!isCutShort || (!trial.before.error && !trial.isOutsized)) {
      add(std::move(trial), build_, true);
    } else if (!trial.before.error) {
      verdict_.noteUnfinished();
    }
    return !isCutShort;
  }

  bool isSettled() const override { return verdict_.isSettled(); }
  bool wantsSpecial() const override { return options_.leeway.ieee && !verdict_.hasFinding(); }

  // A counterexample counts only if it is a finding when it is judged like any other input.
  bool tryProof() {
    if (options_.inputs || !options_.domains.empty() || options_.engine != nullptr || options_.isBrief) return false;
    const Pair::Builder build = std::identity();
    const auto confirm = [&](const Tensors& inputs) {
      Trial trial = pair_.attempt(inputs, build, true);
      if (!trial.isFinding()) return false;
      add(std::move(trial), build, true);
      return true;
    };
    return prove(before_, pair_.after().function(), {options_.run, !options_.leeway.ieee}, confirm) == Proof::proved;
  }

  // A proof makes up for thin evidence. It says nothing where BEFORE never runs, or promises no value.
  void noteProof(reports::Conclusion& conclusion) const {
    using enum reports::Doubt;
    constexpr std::array kLifted{none, unstable, mostlyClipped, specialOnly, onlyNaN, tooFewInputs};
    if (conclusion.error || std::ranges::count(kLifted, conclusion.doubt) == 0) return;
    const auto isReal = [](const Type* type) { return type->element.is(kReal); };
    const bool isForFinite = !options_.leeway.ieee && std::ranges::any_of(inputTypes(before_), isReal);
    conclusion = {.coverage = std::move(conclusion.coverage),
                  .evidence = isForFinite ? reports::Evidence::provedForFinite : reports::Evidence::proved};
  }

  ir::Function before_;
  const CompareOptions& options_;
  const Registry& registry_;
  Pair pair_;
  Verdict verdict_;
  Pair::Builder build_;  // of the explorer's trials
  Digests tried_;        // the same
  Digests given_;
  std::optional<Hands> hands_;
  std::vector<reports::UnseenSide> unseenSides_;
};

}  // namespace

Comparison sample(ir::Function before, ir::Function after, const CompareOptions& options, ModuleCache& cache) {
  return Sampler(before, after, options, cache).run();
}

}  // namespace assay
