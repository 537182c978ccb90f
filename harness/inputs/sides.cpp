#include "harness/inputs/sides.h"

#include <cmath>

#include <llvm/ADT/STLExtras.h>

#include "interpreter/math/sweep.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using Kind = Boundary::Kind;

constexpr int64_t kLargeTensor = 4096;
constexpr size_t kElementsOfSample = 1 << 15;

// How many margins are on each side. One that is not finite is on none.
template <class Margin>
void countSides(size_t size, Margin margin, SideCounts& counts) {
  const auto [below, on, above] = math::sumsOf(size, [margin](size_t at) {
    const double x = margin(at);
    const auto isFinite = static_cast<int64_t>(std::abs(x) < HUGE_VAL);
    return std::array{x < 0 ? isFinite : 0, x == 0 ? isFinite : 0, x > 0 ? isFinite : 0};
  });
  counts[static_cast<size_t>(Side::below)] += below;
  counts[static_cast<size_t>(Side::on)] += on;
  counts[static_cast<size_t>(Side::above)] += above;
}

// A model's activations are large, so they are read where they are. False unless they are held against one number, or
// one for each channel.
bool countSidesOfFloats(const Boundary& boundary, Operands operands, Watch watch, SideCounts& counts) {
  const Tensor& left = *operands[std::max(boundary.left, 0)];
  const bool isOfSizes = boundary.kind == Kind::magnitude;
  if ((boundary.kind > Kind::level && !isOfSizes) || left.type() != dtype::f32 || left.size() < kLargeTensor)
    return false;
  const Tensor right = boundary.right == Boundary::kLevel ? Tensor::scalar(boundary.level) : *operands[boundary.right];
  if (!right.type().is(kReal) || right.rank() > 1 || (right.size() != 1 && right.size() != left.dim(-1))) return false;
  const std::vector<double> channels = toVector<double>(right);
  std::vector<double> levels;
  while (std::ssize(levels) < kLargeTensor) llvm::append_range(levels, channels);
  const std::span<const float> values = left.elements<float>();
  const size_t step = levels.size() * (watch == Watch::some ? values.size() / kElementsOfSample + 1 : 1);
  for (size_t first = 0; first < values.size(); first += step) {
    const auto margin = [isOfSizes, xs = &values[first], ys = levels.data()](size_t at) {
      return isOfSizes ? std::abs(xs[at]) - std::abs(ys[at]) : xs[at] - ys[at];
    };
    countSides(std::min(levels.size(), values.size() - first), margin, counts);
  }
  return true;
}

}  // namespace

SideCounter::SideCounter(const Dataflow& flow, std::vector<Boundary> boundaries)
    : flow_(flow), boundaries_(std::move(boundaries)) {
  for (size_t i = 0; i < boundaries_.size(); ++i) firstOf_.resize(boundaries_[i].instance + 1, i);
  firstOf_.resize(flow.instances().size() + 1, boundaries_.size());
}

void SideCounter::begin(std::span<const Watch> watches) {
  watches_ = watches;
  sides_.clear();
}

void SideCounter::note(size_t instance, Operands operands, bool isResult) {
  for (size_t i = firstOf_[instance]; i < firstOf_[instance + 1]; ++i) {
    const Boundary& boundary = boundaries_[i];
    if (watches_[i] == Watch::none || isResult != (boundary.left == Boundary::kResult)) continue;
    if (countSidesOfFloats(boundary, operands, watches_[i], sides_[i])) continue;
    reading_.lefts.clear();
    reading_.rights.clear();
    reading_.add(boundary, flow_.instances()[instance], operands);
    countSides(reading_.size(), [&](size_t at) { return reading_.margin(at); }, sides_[i]);
  }
}

}  // namespace assay
