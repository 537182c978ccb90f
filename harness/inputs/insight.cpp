#include "harness/inputs/insight.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

// The twins nearest to the change are watched, and a run's values are kept up to this many elements.
constexpr size_t kMostTwins = 64;
constexpr int64_t kMostHeld = 1 << 18;

struct Contrast {
  // A clear difference takes half of an element's bits, and a quarter of those of a mean one, which cancelling may have
  // left it.
  void add(const Tensor& a, const Tensor& b) {
    if (!a.type().isPlain() || a.type() != b.type() || a.shape() != b.shape()) return;
    total += a.size();
    if (std::memcmp(a.data(), b.data(), a.byteSize()) == 0) return;
    differs = true;
    const std::vector<double> was = toVector<double>(a);
    const std::vector<double> is = toVector<double>(b);
    const bool isReal = a.type().is(kReal);
    const double half = isReal ? std::ldexp(1, -a.type().precision() / 2) : 0;
    double mean = 0;
    for (const double x : was) mean += std::isfinite(x) ? std::abs(x) / static_cast<double>(was.size()) : 0;
    const double floor = half * std::sqrt(half) * mean;
    for (size_t i = 0; i < was.size(); ++i) {
      const double room = half * std::min(std::abs(was[i]), std::abs(is[i])) + floor;
      const bool isSame = was[i] == is[i] || (std::isnan(was[i]) && std::isnan(is[i]));
      split += isSame || std::abs(was[i] - is[i]) <= room ? 0 : 1;
    }
  }

  int64_t total = 0;
  int64_t split = 0;
  bool differs = false;
};

}  // namespace

Insight::Insight(const Dataflow& before, const Dataflow& after) : twins_(before.twinsIn(after)) {
  twins_.resize(std::min(twins_.size(), kMostTwins));
  for (size_t i = 0; i < twins_.size(); ++i) {
    for (size_t side = 0; side < ears_.size(); ++side)
      ears_[side].watched.insert({twins_[i].instances[side], {twins_[i].operand, i}});
  }
  for (const Dataflow::Instance& instance : before.instances()) {
    ears_[0].isCounted.push_back(!instance.isFolded && instance.facts.flow != Flow::forwarding &&
                                 instance.facts.flow != Flow::movement && before.isBoolean(instance.result) &&
                                 before.varies(instance.result));
  }
  ears_[1].isCounted.resize(after.instances().size());
  for (Ear& ear : ears_) ear.values.resize(twins_.size());
}

Listener& Insight::listener(size_t side, Listener& next) {
  Ear& ear = ears_[side];
  ear.next = &next;
  ear.held = 0;
  ear.counts.clear();
  for (Tensors& values : ear.values) values.clear();
  return ear;
}

void Insight::Ear::onOperands(size_t instance, Operands operands) {
  next->onOperands(instance, operands);
  for (auto [at, end] = watched.equal_range(instance); at != end; ++at) {
    const auto [operand, twin] = at->second;
    if (operand >= operands.size() || !operands[operand]->type().is(kBoolean | kInteger | kReal)) continue;
    held += operands[operand]->size();
    if (held <= kMostHeld) values[twin].push_back(*operands[operand]);
  }
}

void Insight::Ear::onResult(size_t instance, const Tensor& result) {
  next->onResult(instance, result);
  if (!isCounted[instance] || !result.type().is(kBoolean)) return;
  Count& count = counts[instance];
  count.trues += std::ranges::count(result.elements<bool>(), true);
  count.total += result.size();
}

Insight::Signs Insight::signs() const {
  Signs signs;
  auto& [traits, hasSplit, isBlurred, work] = signs;
  for (const auto& [instance, count] : ears_[0].counts)
    traits.push_back(Trait::ofShare(Trait::Kind::truth, instance, count.trues, count.total));
  bool hasBlur = false;
  for (size_t i = 0; i < twins_.size(); ++i) {
    const Tensors& was = ears_[0].values[i];
    const Tensors& is = ears_[1].values[i];
    Contrast contrast;
    for (size_t run = 0; run < was.size() && run < is.size(); ++run) contrast.add(was[run], is[run]);
    work += contrast.total;
    hasBlur = hasBlur || (contrast.differs && contrast.split == 0);
    if (contrast.split == 0) continue;
    traits.push_back(Trait::ofShare(Trait::Kind::split, i, contrast.split, contrast.total));
    hasSplit = hasSplit || twins_[i].isSole;
  }
  isBlurred = hasBlur && !hasSplit;
  return signs;
}

}  // namespace assay
