#include "harness/diff/layers/draws.h"

#include <algorithm>

#include "harness/diff/layers/estimate.h"
#include "harness/inputs/entry.h"
#include "interpreter/math/axes.h"

namespace assay::layers {
namespace {

// Enough for the pixels of an image, and for any activation's bends.
constexpr double kReach = 256;

struct Style {
  double known;    // the part of a known range that it fills
  double unknown;  // the size of its numbers otherwise
  int64_t grain;   // how many neighbours along each axis share a value
};
constexpr std::array<Style, Draws::kCount - Draws::kSpread> kStyles{{{1, 4, 4},
                                                                     {0.5, 4, 1},
                                                                     {1, 16, 16},
                                                                     {0.25, 16, 1},
                                                                     {0.5, 64, 2},
                                                                     {0.0625, 0.25, 1},
                                                                     {1, 256, 64},
                                                                     {0.01, 0.01, 1}}};

std::optional<Interval> statedRange(size_t input, const std::vector<Domain>& domains) {
  std::optional<Interval> range;
  for (const Domain& domain : domains) {
    if (domain.input == input) return domain.range;
    if (!domain.input) range = domain.range;
  }
  return range;
}

}  // namespace

Draws::Draws(ir::Function before, ir::Function after, const Pairing& pairing, const std::vector<Domain>& domains,
             uint64_t seed)
    : inputs_(pairing.inputs.size()), domains_(domains), random_(seed) {
  const std::vector<const Type*> ours = inputTypes(after);
  const std::vector<const Type*> theirs = inputTypes(before);
  for (size_t i = 0; i < ours.size(); ++i) {
    const size_t input = pairing.inputs[i];
    const Type& type = *theirs[input];
    if (!type.element.is(kReal | kQuantized)) continue;
    const std::optional<Interval> stated = statedRange(input, domains);
    const std::optional<Interval> quantized = quantizedRange(input, before, after, pairing);
    const Interval usual = quantized.value_or(Interval{-kReach, kReach});
    Interval range = stated.value_or(usual);
    if (std::isinf(range.low)) range.low = range.high > usual.low ? usual.low : range.high - kReach;
    if (std::isinf(range.high)) range.high = range.low < usual.high ? usual.high : range.low + kReach;
    std::erase_if(domains_, [&](const Domain& domain) { return domain.input == input; });
    domains_.push_back({input, range});

    PartialShape shape = ours[i]->shape ? ours[i]->shape : type.shape;
    if (!shape) continue;
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      int64_t& extent = (*shape)[axis];
      if (extent == kDynamic && type.shape && type.shape->size() == shape->size()) extent = (*type.shape)[axis];
      if (extent == kDynamic) extent = axis == 0 ? 1 : 32;
    }
    const bool hidesSign = !stated && quantized && std::abs(range.low + range.high) < range.high / UINT8_MAX / 4;
    inputs_[input] = {*shape, range, stated || quantized, hidesSign};
  }
}

std::optional<Draws> Draws::withoutSigns() const {
  const auto hidesSign = [](const std::optional<Input>& input) { return input && input->hidesSign; };
  if (std::ranges::none_of(inputs_, hidesSign)) return std::nullopt;
  Draws draws = *this;
  for (std::optional<Input>& input : draws.inputs_) {
    if (hidesSign(input)) input->range.low = 0;
  }
  return draws;
}

std::optional<Tensors> Draws::draw(int turn) {
  Tensors inputs;
  for (const std::optional<Input>& input : inputs_) {
    if (!input) return std::nullopt;
    inputs.push_back(draw(*input, turn));
  }
  return inputs;
}

Tensor Draws::draw(const Input& input, int turn) {
  const Style style = turn < kSpread ? Style{1, 1, 1} : kStyles[turn - kSpread];
  const double part = input.isKnown ? style.known : style.unknown / kReach;
  const double rest = std::clamp(0.0, input.range.low, input.range.high);
  const double low = rest + (input.range.low - rest) * part;
  const double high = rest + (input.range.high - rest) * part;

  // The last axis holds channels or features, which differ however smooth the data is.
  const Ints strides = math::stridesOf(input.shape);
  std::vector<float> values(elementCount(input.shape));
  for (int64_t at = 0; at < std::ssize(values); ++at) {
    int64_t corner = at;
    for (size_t axis = 0; axis + 1 < strides.size(); ++axis)
      corner -= at / strides[axis] % input.shape[axis] % style.grain * strides[axis];
    values[at] = corner < at ? values[corner] : static_cast<float>(low + (high - low) * random_.unit());
  }
  return fromVector(dtype::f32, input.shape, values);
}

}  // namespace assay::layers
