#include "harness/diff/compare.h"

#include <algorithm>
#include <unordered_set>

#include "harness/diff/counterexample.h"
#include "harness/diff/input_space.h"
#include "harness/diff/proof/proof.h"
#include "harness/diff/special.h"
#include "harness/diff/uninterpreted.h"
#include "harness/diff/verdict.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/explorer.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "harness/diff/backlog.h"
#include "interpreter/math/cpu.h"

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

bool standsFor(const Type& a, const Type& b) {
  if (a.form == Type::Form::any || b.form == Type::Form::any) return true;
  const auto isReal = [](const Type& type) { return type.element.is(kReal | kQuantized); };
  return a.element == b.element || (isReal(a) && isReal(b) && (a.element.is(kQuantized) || b.element.is(kQuantized)));
}

std::optional<Finding> changeIn(Observable::Kind each, Observable::Kind count, const std::vector<const Type*>& was,
                                const std::vector<const Type*>& is, bool shapesCount) {
  const auto change = [](Observable value, const auto& got, const auto& want) {
    return Finding{.kind = FindingKind::changedSignature,
                   .value = std::move(value),
                   .difference = Difference{concat(got), concat(want)}};
  };
  if (was.size() != is.size()) return change({count}, is.size(), was.size());
  for (size_t i = 0; i < was.size(); ++i) {
    const bool referenceChanged = (was[i]->form == Type::Form::reference) != (is[i]->form == Type::Form::reference);
    if (!standsFor(*was[i], *is[i]) || (shapesCount && (was[i]->shape != is[i]->shape || referenceChanged)))
      return change({each, i}, *is[i], *was[i]);
  }
  return std::nullopt;
}

// Nothing if the functions can be compared.
std::optional<reports::Conclusion> checkSignatures(ir::Function before, ir::Function after,
                                                   const CompareOptions& options) {
  using Kind = Observable::Kind;
  const auto inputs =
      changeIn(Kind::argument, Kind::argumentCount, inputTypes(before), inputTypes(after), options.signaturesMayChange);
  const auto results = changeIn(Kind::result, Kind::resultCount, before.resultTypes(), after.resultTypes(), false);
  if (!inputs && !results) return std::nullopt;
  reports::Conclusion conclusion{.status = reports::Status::fail};
  if (inputs || options.signaturesMayChange) conclusion = reports::inconclusive(reports::Doubt::changedSignature);
  conclusion.example = {inputs ? *inputs : *results};
  return conclusion;
}

// The names of the ops that a function can run.
std::map<std::string_view, ir::Op> opsByName(ir::Function function) {
  std::map<std::string_view, ir::Op> ops;
  for (const Branch& branch : branchesOf(function)) {
    for (const ir::Op op : branch.block.ops()) ops.emplace(op.name(), op);
  }
  return ops;
}

// An unknown op that is gone while other kinds of op have appeared, if there is one. Those may well mean the same.
ir::Op loweredUnknownOp(ir::Function before, ir::Function after) {
  const auto was = opsByName(before);
  const auto is = opsByName(after);
  if (std::ranges::all_of(is, [&](const auto& entry) { return was.contains(entry.first); })) return {};
  for (const auto& [name, op] : was) {
    if (!is.contains(name) && isUninterpreted(op)) return op;
  }
  return {};
}

// Runs the given inputs and those that an explorer chooses, and hands their trials to the verdict.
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
    if (isProved) noteProof(comparison.conclusion);
    for (const Subject* subject : {&pair_.before(), &pair_.after()}) addUsage(subject->usage(), comparison.conclusion.ops);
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
    Explorer explorer(before_, pair_.after().function(), registry_, std::move(exploring));
    build_ = std::bind_front(&Explorer::build, &explorer);
    const auto search = [&] {
      if (!explorer.explore(*this)) verdict_.noteNoInput(explorer.failure());
    };
    options_.copies ? withBacklog(search) : search();
    if (explorer.obstacle()) verdict_.noteObstacle(*explorer.obstacle());
    unseenSides_ = explorer.unseenSides();
  }

  void withBacklog(const std::function<void()>& search) {
    const auto keeps = [&](const Trial& trial) {
      return trial.standing == Trial::Standing::stuck || trial.isFinding() || verdict_.wouldShow(trial);
    };
    const auto lend = [&](std::function<bool()> isCancelled, const std::function<void(Pair&)>& use) {
      RunOptions run = options_.run;
      run.isCancelled = std::move(isCancelled);
      options_.copies->lend([&](ir::Function before, ir::Function after) {
        ModuleCache cache;
        Pair copy(before, cache.conventions().aligned(before, after), registryFor(before, cache), run, cache, nullptr,
                  options_.leeway);
        use(copy);
      });
    };
    const Backlog::Recipient recipient{keeps, [&](Trial trial) { addGenerated(std::move(trial), true); },
                                       [&] { return verdict_.isSettled(); }};
    backlog_.emplace(pair_, build_, options_.run, recipient)
        .attend(search, std::min(math::threadsAtHand() - 1, options_.copies->most), lend);
  }

  std::optional<int64_t> examine(const Tensors& leaves, Origin origin) override {
    if (!tried_.insert(digestOf(leaves)).second) return 0;
    const uint64_t seed = options_.run.seed + tried_.size();
    const bool isGuessed = origin != Origin::healthy;
    if (isGuessed && backlog_) return backlog_->offer(leaves, seed);
    pair_.reseed(seed);
    const int64_t workBefore = pair_.work();
    Trial trial = pair_.attempt(leaves, build_, isGuessed);
    const int64_t work = pair_.work() - workBefore;
    return addGenerated(std::move(trial), isGuessed) ? std::optional(work) : std::nullopt;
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
  Pair::Builder build_;                 // of the explorer's trials
  std::unordered_set<uint64_t> tried_;  // their digests
  std::optional<Backlog> backlog_;
  std::vector<reports::UnseenSide> unseenSides_;
};

}  // namespace

Comparison compareFunctions(ir::Function before, ir::Function after, const CompareOptions& options,
                            ModuleCache& cache) {
  if (const std::optional<Error> fault = cache.verifier().faultOf(before)) return {reports::stoppedBy(*fault)};
  if (const std::optional<Error> fault = cache.verifier().faultOf(after)) return {reports::illFormed(*fault)};
  after = cache.conventions().aligned(before, after);
  if (std::optional<reports::Conclusion> changed = checkSignatures(before, after, options))
    return {std::move(*changed)};
  Comparison comparison = Sampler(before, after, options, cache).run();
  const ir::Op lowered =
      comparison.counterexample && options.uninterpreted ? loweredUnknownOp(before, after) : ir::Op();
  if (!lowered) return comparison;
  comparison.conclusion.status = reports::Status::inconclusive;
  comparison.conclusion.doubt = reports::Doubt::loweredOp;
  comparison.conclusion.loweredOp = lowered.name();
  comparison.counterexample.reset();
  return comparison;
}

}  // namespace assay
