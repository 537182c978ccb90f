#include "interpreter/ops/hlo/reducer.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/identical.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/scalar.h"

namespace assay::hlo {
namespace {

template <class Function>
math::FoldRun foldOver(ElementType type) {
  return math::foldRunAmong<Function, bool, int32_t, int64_t, uint64_t, float, double, Complex64, Complex128>(type);
}

math::FoldRun foldNamed(std::string_view name, ElementType type) {
  if (name == "add") return foldOver<Add>(type);
  if (name == "multiply") return foldOver<Multiply>(type);
  if (name == "maximum") return foldOver<Maximum>(type);
  if (name == "minimum") return foldOver<Minimum>(type);
  if (name == "and") return foldOver<And>(type);
  if (name == "or") return foldOver<Or>(type);
  return name == "xor" ? foldOver<Xor>(type) : nullptr;
}

// Floats that differ by a few roundings are alike, as a sum in another order is.
bool areAlike(const Tensor& a, const Tensor& b, int64_t at, int roundings) {
  if (math::areIdentical(a, at, b, at)) return true;
  if (!a.type().is(kInexact)) return false;
  const auto x = elementAt<Complex128>(a, at);
  const auto y = elementAt<Complex128>(b, at);
  if (x == y || (std::isnan(std::abs(x)) && std::isnan(std::abs(y)))) return true;
  return std::abs(x - y) <= std::ldexp(roundings * std::min(std::abs(x), std::abs(y)), -a.type().precision());
}

Tensors combinedOnce(Context& context, const Reducer& reducer, Tensors targets, Tensors sources) {
  const int64_t size = targets[0].size();
  Accumulation accumulation(context, reducer, std::move(targets), std::move(sources));
  accumulation.combine(std::array{math::Loop{size, 1, 1}}, 0, 0);
  return std::move(accumulation).finish();
}

}  // namespace

Reducer::Reducer(const OpView& op, Routine body, size_t count) : body_(std::move(body)) {
  verify(count > 0, "needs at least one input");
  for (size_t i = 0; i < count; ++i) {
    inputs_.push_back(op.operandType(i).element);
    results_.push_back(op.resultType(i).element);
  }
  elements_ = verifyReducer(body_, inputs_);
  if (const std::optional<Contest::Rules> rules = Contest::rulesOf(body_.entryBlock()))
    rules_ = std::make_shared<const Contest::Rules>(*rules);
  if (count > 1 || elements_[0].is(kQuantized)) return;

  const std::vector<ir::Value> arguments = body_.entryBlock().arguments();
  const std::vector<ir::Op> ops = body_.entryBlock().ops();
  if (mnemonic(ops.back()) != "return" && ops.back().name() != "func.return") return;
  const std::vector<ir::Value> returned = ops.back().operands();
  replaces_ = ops.size() == 1 && returned[0] == arguments[1];
  if (ops.size() == 2 && ops[0].operands() == arguments && ops[0].results() == returned &&
      ops[0].attributes().empty()) {
    folded_ = elements_[0] == dtype::i32 ? dtype::i32 : computeType(elements_[0]);
    fold_ = foldNamed(mnemonic(ops[0]), folded_);
  }
}

TensorTypes Reducer::resultTypes(std::span<const TensorType> others, const Shape& shape) const {
  TensorTypes types;
  for (size_t i = 0; i < count(); ++i) {
    verifyCompatibleElements(inputs_[i], others[i].element, "an input and what it is combined with");
    types.push_back({elements_[i], shape});
  }
  return types;
}

Accumulation::Accumulation(Context& context, const Reducer& reducer, Tensors targets, Tensors sources)
    : context_(context), reducer_(reducer), targets_(std::move(targets)), sources_(std::move(sources)) {
  for (size_t i = 0; i < reducer.count(); ++i) {
    targetMarks_.emplace_back(targets_[i]);
    sourceMarks_.emplace_back(sources_[i]);
    for (Tensor* tensor : {&targets_[i], &sources_[i]}) {
      *tensor = convertValues(withoutMarks(std::move(*tensor)), reducer.elements_[i]);
      if (reducer.fold_ != nullptr) *tensor = convert(*tensor, reducer.folded_);
    }
  }
  // A perturber may change what the body compares.
  if (reducer.rules_ != nullptr && context.options().perturber == nullptr &&
      std::ranges::all_of(targetMarks_, &MarkBuffer::isClear) &&
      std::ranges::all_of(sourceMarks_, &MarkBuffer::isClear))
    contest_.emplace(*reducer.rules_, targets_, sources_);
}

void Accumulation::combine(std::span<const math::Loop> loops, int64_t from, int64_t to) {
  const auto [length, fromStride, toStride] = loops.front();
  if (loops.size() == 2 && reducer_.fold_ != nullptr && repeats_ == Repeats::areOrdered && !contest_ &&
      sourceMarks_[0].isClear()) {
    for (int64_t i = 0; i < length; i += math::kRowsTogether) {
      const math::Loop rows{std::min(math::kRowsTogether, length - i), fromStride, toStride};
      context_.step(rows.length);
      fold(rows, loops[1], from + i * fromStride, to + i * toStride);
    }
    return;
  }
  if (loops.size() > 1) {
    for (int64_t i = 0; i < length; ++i) combine(loops.subspan(1), from + i * fromStride, to + i * toStride);
    return;
  }
  context_.step();
  if (contest_) return contest_->combine(loops[0], from, to);
  for (int64_t i = 0; repeats_ != Repeats::areOrdered && i < length; ++i)
    noteRepeat(from + i * fromStride, to + i * toStride);
  if ((reducer_.fold_ != nullptr || reducer_.replaces_) && !(sourceMarks_[0].isClear() && targetMarks_[0].isClear())) {
    for (int64_t i = 0; i < length; ++i) {
      const Mark mark = sourceMarks_[0].at(from + i * fromStride);
      reducer_.replaces_ ? targetMarks_[0].set(to + i * toStride, mark) : targetMarks_[0].add(to + i * toStride, mark);
    }
  }
  if (reducer_.fold_ != nullptr) {
    fold({1, 0, 0}, loops[0], from, to);
  } else if (!reducer_.replaces_) {
    for (int64_t i = 0; i < length; ++i) callBody(from + i * fromStride, to + i * toStride);
  } else if (fromStride == 1 && toStride == 1) {
    math::copyRun(sources_[0], from, targets_[0], to, length);
  } else {
    for (int64_t i = 0; i < length; ++i)
      math::copyRun(sources_[0], from + i * fromStride, targets_[0], to + i * toStride, 1);
  }
}

void Accumulation::fold(const math::Loop& rows, const math::Loop& loop, int64_t from, int64_t to) {
  const int64_t bytes = reducer_.folded_.bytes();
  reducer_.fold_(static_cast<std::byte*>(targets_[0].mutableData()) + to * bytes,
                 static_cast<const std::byte*>(sources_[0].data()) + from * bytes, rows, loop, reducer_.elements_[0]);
}

Tensors Accumulation::elementsOf(const Tensors& tensors, const std::vector<MarkBuffer>& marks, int64_t at) const {
  Tensors elements;
  for (size_t i = 0; i < tensors.size(); ++i)
    elements.emplace_back(math::takeElement(tensors[i], at)).setMarks(marks[i].at(at));
  return elements;
}

// Replaces the values of the targets with what the body makes of them and of the sources at a position.
void Accumulation::applyBody(Tensors& values, int64_t from) const {
  for (size_t i = 0; i < sources_.size(); ++i) {
    values.push_back(math::takeElement(sources_[i], from));
    if (!sourceMarks_[i].isClear()) values.back().setMarks(sourceMarks_[i].at(from));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const ElementType wanted = reducer_.body_.argumentTypes()[i]->element;
    if (!wanted.is(kQuantized)) continue;
    const Mark mark = values[i].worstMark();
    values[i] = convertValues(values[i], wanted);
    values[i].setMarks(mark);
  }
  reducer_.body_.transform(context_, values);
  for (const Tensor& value : values) require(value.size() == 1, "the body must give scalars, got ", value);
}

void Accumulation::callBody(int64_t from, int64_t to) {
  arguments_.clear();
  for (size_t i = 0; i < targets_.size(); ++i) {
    arguments_.push_back(math::takeElement(targets_[i], to));
    if (!targetMarks_[i].isClear()) arguments_.back().setMarks(targetMarks_[i].at(to));
  }
  applyBody(arguments_, from);
  for (size_t i = 0; i < targets_.size(); ++i) {
    math::copyRun(arguments_[i], 0, targets_[i], to, 1);
    targetMarks_[i].set(to, arguments_[i].worstMark());
  }
}

// The order matters where two updates that follow each other give something else when they are swapped.
void Accumulation::noteRepeat(int64_t from, int64_t to) {
  constexpr int kRoundings = 8;
  const bool calls = repeats_ == Repeats::race && !reducer_.replaces_;
  Update update{from, calls ? elementsOf(targets_, targetMarks_, to) : Tensors()};
  const auto [last, isFirst] = updates_.try_emplace(to, update);
  if (isFirst) return;
  Update earlier = std::exchange(last->second, update);
  if (!calls) {
    if (repeats_ == Repeats::areForbidden || !math::areIdentical(sources_[0], from, sources_[0], earlier.from)) {
      raced_.emplace_back(to, Mark::free);
    } else {
      raced_.emplace_back(to, loosened(std::max(sourceMarks_[0].at(from), sourceMarks_[0].at(earlier.from))));
    }
    return;
  }
  applyBody(update.before, from);
  applyBody(earlier.before, from);
  applyBody(earlier.before, earlier.from);
  const auto alike = [](const Tensor& a, const Tensor& b) { return areAlike(a, b, 0, kRoundings); };
  const bool matters = !std::ranges::equal(update.before, earlier.before, alike);
  raced_.emplace_back(to, matters ? Mark::free : loosened(worstMarkOf(earlier.before)));
}

Tensors Accumulation::finish() && {
  if (contest_) contest_->finish(targets_, sources_);
  for (size_t i = 0; i < targets_.size(); ++i) {
    targets_[i] = convertValues(targets_[i], reducer_.results_[i]);
    for (const auto [position, mark] : raced_) targetMarks_[i].add(position, mark);
    targetMarks_[i].moveTo(targets_[i]);
  }
  return std::move(targets_);
}

void markUnlessIdentity(Context& context, const Reducer& reducer, const Tensors& initial, Tensors& results) {
  if (results[0].size() == 0) return;
  if (reducer.commutes()) {
    const Tensor twice = combinedOnce(context, reducer, initial, initial)[0];
    if (areAlike(twice, convertValues(initial[0], twice.type()), 0, 0)) return;
  }
  Tensors spread;
  for (const Tensor& value : initial) spread.push_back(math::broadcastTo(value, results[0].shape()));
  const Tensors after = combinedOnce(context, reducer, results, spread);
  const Tensors before = reducer.commutes() ? after : combinedOnce(context, reducer, spread, results);
  for (size_t i = 0; i < results.size(); ++i) {
    markWhere(results[i], Mark::free, [&](int64_t at) {
      return !areAlike(results[i], after[i], at, 0) || !areAlike(results[i], before[i], at, 0);
    });
  }
}

}  // namespace assay::hlo
