#include "harness/diff/compare.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "harness/diff/counterexample.h"
#include "harness/diff/uninterpreted.h"
#include "harness/diff/verdict.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/search.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"

namespace assay {
namespace {

constexpr size_t kMostRounds = 136;
constexpr int64_t kLeastRounds = 4;  // for which the work may be this many times the usual
constexpr int64_t kMostWork = 8'000'000;

// A flavor of input, and what becomes of its numbers then.
struct Round {
  Flavor flavor;
  double scale = 1;
  bool repeats = false;  // each float tensor holds one value
  bool spreadsIntegers = false;
  double sprinkled = 0;  // if it is not 0, about a third of the floats become this, with their own sign
};
constexpr double kExtreme = 1e10;
constexpr std::array<Round, 17> kRounds{{
    {Flavor::hostile},
    {Flavor::tame},
    {Flavor::special},
    {Flavor::ordinary, 1.0 / 64},
    {Flavor::ordinary},
    {Flavor::hostile},
    {Flavor::ordinary, 8},
    {.flavor = Flavor::tame, .spreadsIntegers = true},
    {Flavor::special},
    {.flavor = Flavor::ordinary, .spreadsIntegers = true},
    {Flavor::hostile},
    {Flavor::ordinary, kExtreme, true},
    {.flavor = Flavor::ordinary, .sprinkled = NAN},
    {Flavor::hostile, 1, true},
    {.flavor = Flavor::ordinary, .sprinkled = INFINITY},
    {.flavor = Flavor::tame, .sprinkled = NAN},
    {Flavor::tame, kExtreme, true},
}};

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

// Integers of every magnitude, at which products and sums begin to wrap, in about half of the tensors.
Tensors withSpreadIntegers(Tensors leaves, Random& random) {
  for (Tensor& leaf : leaves) {
    if (!leaf.type().is(kInteger) || random.chance(0.5)) continue;
    Ints values(leaf.size());
    for (int64_t& value : values)
      value = static_cast<int64_t>(random.bits()) >> random.between(64 - leaf.type().bits(), 62);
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

// Chooses the inputs, and hands their trials to the verdict.
class Sampler {
 public:
  Sampler(ir::Function before, ir::Function after, const CompareOptions& options, ModuleCache& cache)
      : before_(before),
        options_(options),
        registry_(options.uninterpreted ? cache.uninterpretedOps(before) : builtinOps()),
        pair_(before, after, registry_, options.run, cache, options.engine),
        verdict_(options.ieee) {}

  Comparison run() {
    const std::optional<Tensors> given = options_.inputs ? options_.inputs : inputsInAttributes(before_);
    if (given) tryGiven(*given);
    if (!options_.inputs && !inputTypes(before_).empty() && !verdict_.isSettled()) tryGenerated();
    // A run that was cut short proves nothing.
    checkCancelled(options_.run);
    Comparison comparison = verdict_.conclude(pair_);
    for (const Subject* subject : {&pair_.before(), &pair_.after()}) {
      for (const auto& [op, types] : subject->usage()) comparison.conclusion.ops[op].insert(types.begin(), types.end());
    }
    return comparison;
  }

 private:
  // Work decides, so that the seed decides all. Only a program that would otherwise time out is cut short by the clock.
  bool hasBudget(int64_t round) const {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    return pair_.work() < kMostWork * (round < kLeastRounds ? kLeastRounds : 1) &&
           elapsed.count() < options_.run.maxSeconds / 4;
  }

  void add(Trial trial, const Pair::Builder& build, bool shrinks) {
    if (verdict_.wouldShow(trial)) {
      if (shrinks && trial.agreement != Agreement::unstable) trial = shrunk(std::move(trial), pair_, build);
      trial.inputs = build(trial.leaves);
    }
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
    if (trial.agreement == Agreement::special) {
      const auto calm = [](double x, double, ElementType type) { return isSpecial(x, type) ? 1 : x; };
      Trial calmer = pair_.attempt(withFloats(leaves, calm), build, true);
      if (calmer.standing == Trial::Standing::compared && calmer.agreement == Agreement::wrong)
        trial = std::move(calmer);
    }
    add(std::move(trial), build, false);
  }

  void tryGenerated() {
    verdict_.isGiven = false;
    InputSearch search(before_, options_.run, registry_);
    const Pair::Builder build = [&](const Tensors& leaves) { return search.blueprint().build(leaves); };
    if (!search.findFirst()) return verdict_.noteNoInput(search.obstacle().value_or(*search.bestError()));
    search.coverBranches();
    for (const Tensors& leaves : search.found()) {
      if (!verdict_.isSettled()) add(pair_.attempt(leaves, build), build, true);
    }
    Random random(options_.run.seed);
    for (size_t i = 0; i < kMostRounds && !verdict_.isSettled() && hasBudget(i); ++i) {
      const Round& round = kRounds[i % kRounds.size()];
      std::optional<Tensors> leaves = search.another(round.flavor);
      if (!leaves) continue;
      const bool guessed = round.scale != 1 || round.repeats || round.spreadsIntegers || round.sprinkled != 0;
      if (round.spreadsIntegers) leaves = withSpreadIntegers(std::move(*leaves), random);
      const auto varied = [&](double x, double first, ElementType) {
        if (round.sprinkled != 0 && random.chance(1.0 / 3)) return std::copysign(round.sprinkled, x);
        return (round.repeats ? first : x) * round.scale;
      };
      Trial trial = pair_.attempt(guessed ? withFloats(*leaves, varied) : *leaves, build, guessed);
      const bool mayBeDropped = guessed || (round.flavor == Flavor::special && !options_.ieee);
      if (mayBeDropped && (trial.before.error || trial.standing == Trial::Standing::stuck)) continue;
      if (round.scale == kExtreme && std::ranges::any_of(*leaves, [](const Tensor& x) { return x.type().is(kReal); })) {
        trial.needsSpecial = true;
        if (trial.agreement == Agreement::wrong) trial.agreement = Agreement::special;
      }
      add(std::move(trial), build, round.scale != kExtreme);
    }
    // An op that is not supported may lie in a branch that the inputs above went around.
    if (search.obstacle() && !search.unreached().empty()) verdict_.noteObstacle(*search.obstacle());
  }

  ir::Function before_;
  const CompareOptions& options_;
  const Registry& registry_;
  Pair pair_;
  Verdict verdict_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Comparison compareFunctions(ir::Function before, ir::Function after, const CompareOptions& options,
                            ModuleCache& cache) {
  if (const std::optional<Error> fault = cache.verifier().faultOf(before)) return {reports::stoppedBy(*fault)};
  if (const std::optional<Error> fault = cache.verifier().faultOf(after)) return {reports::illFormed(*fault)};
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
