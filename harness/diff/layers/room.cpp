#include "harness/diff/layers/room.h"

#include <algorithm>
#include <cmath>

#include "harness/inputs/random.h"

namespace assay::layers {
namespace {

// Errors that are uniform within their radii add up to a sub-Gaussian sum whose variance is a third of the sum of the
// squared radii. It exceeds 6.5 standard deviations with a chance of about 1e-9.
constexpr double kRootSumFactor = 6.5 / 1.7320508;
constexpr int kRandomProbes = 8;

// Whether most of the weights are one number, up to the sign. Their rounding errors are then not independent.
bool roundAlike(const Floats& weights) {
  float commonest = 0;
  int64_t lead = 0;
  for (size_t at = 0; at < weights.size(); ++at) {
    if (weights[at] == 0) continue;
    if (lead == 0) commonest = std::abs(weights[at]);
    lead += std::abs(weights[at]) == commonest ? 1 : -1;
  }
  for (size_t at = lead = 0; at < weights.size(); ++at)
    lead += weights[at] == 0 ? 0 : std::abs(weights[at]) == commonest ? 1 : -1;
  return lead > 0;
}

class Propagation {
 public:
  Propagation(const Node& node, const std::vector<Estimate>& operands, Twins& twins)
      : node_(node), facts_(*node.facts), operands_(operands), twins_(twins) {
    for (const Estimate& operand : operands) {
      values_.push_back(operand.value);
      isBounded_ = isBounded_ && operand.isBounded;
    }
  }

  Estimate run() {
    const std::optional<Tensor> result = twins_.run(node_, values_);
    if (!result) return {realValues(node_.value), {}, false};
    result_ = *result;
    std::vector<size_t> uncertain;
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!operands_[i].radius || Floats(operands_[i].radius).largest() == 0) continue;
      if (values_[i].type() == dtype::f32) uncertain.push_back(i);
      isBounded_ = isBounded_ && values_[i].type() == dtype::f32;
    }
    if (!isNumeric(result_.type())) return {result_, {}, isBounded_ && uncertain.empty()};

    if (facts_.flow == Flow::contraction && result_.type() == dtype::f32) {
      contract();
    } else if (facts_.flow == Flow::movement && result_.type() == dtype::f32) {
      if (uncertain.empty()) return {result_, {}, isBounded_};
      move();
    } else if (facts_.flow == Flow::elementwise || facts_.flow == Flow::select) {
      for (const size_t i : uncertain) probe({i}, 0);
    } else if (!uncertain.empty()) {
      probe(uncertain, facts_.flow == Flow::accumulation ? 0 : kRandomProbes);
      isBounded_ = isBounded_ && facts_.flow != Flow::whole;
    }
    if (result_.type() == dtype::f32 && facts_.flow != Flow::movement) addFloatError();
    return {result_, radius_ ? radius_ : Tensor(dtype::f32, result_.shape()), isBounded_};
  }

 private:
  bool isIn(OperandSet set, size_t i) const { return values_[i] && set.contains(i, values_.size()); }

  template <class More>
  void widen(More more) {
    const Floats radius(radius_);
    radius_ = tabulate(result_.shape(), [&, more](size_t at) { return radius[at] + static_cast<float>(more(at)); });
  }

  Floats rerun(Tensors operands) {
    const std::optional<Tensor> result = twins_.run(node_, std::move(operands));
    isBounded_ = isBounded_ && result;
    return Floats(result.value_or(Tensor()));
  }

  void move() {
    Tensors radii = values_;
    for (size_t i = 0; i < radii.size(); ++i) {
      if (isIn(facts_.data, i))
        radii[i] = operands_[i].radius ? operands_[i].radius : Tensor(dtype::f32, radii[i].shape());
    }
    const Floats moved = rerun(std::move(radii));
    widen([&](size_t at) { return moved[at]; });
  }

  void contract() {
    std::vector<size_t> factors;
    for (size_t i = 0; i < values_.size(); ++i) {
      if (isIn(facts_.data, i)) factors.push_back(i);
      if (!isIn(facts_.addends, i)) continue;
      const Floats bias(values_[i]);
      const Floats radius(operands_[i].radius);
      if (bias.size() == 0) continue;
      const Floats each(
          tabulate(values_[i].shape(), [&](size_t at) { return radius[at] + kFloatError * std::abs(bias[at]); }));
      if (!radius_) radius_ = Tensor(dtype::f32, result_.shape());
      const std::span<float> all = radius_.mutableElements<float>();
      for (size_t first = 0; first < all.size(); first += each.size()) {
        const std::span<float> row = all.subspan(first, std::min(each.size(), all.size() - first));
        std::ranges::transform(row, std::span(each.data(), row.size()), row.begin(), std::plus());
      }
    }
    isBounded_ = isBounded_ && factors.size() == 2;
    if (factors.size() != 2) return;
    addProducts(factors[1], factors[0], kFloatError);
    if (operands_[factors[0]].radius) addProducts(factors[0], factors[1], 0);
  }

  // What the errors of one factor do to the sums: the op itself adds up their squares, times those of the other factor.
  void addProducts(size_t erring, size_t other, float relativeError) {
    const Floats values(values_[erring]);
    const Floats radius(operands_[erring].radius);
    const Floats errors(tabulate(values_[erring].shape(),
                                 [&](size_t at) { return radius[at] + relativeError * std::abs(values[at]); }));
    const Floats others(values_[other]);
    const float largestError = errors.largest();
    const float largestOther = others.largest();
    if (largestError == 0 || largestOther == 0) return;
    const bool isWorstCase = radius.size() > 0 && isIn(facts_.weights, erring) && roundAlike(values);
    const auto term = [=](float x) { return !std::isfinite(x) ? 0 : isWorstCase ? std::abs(x) : x * x; };
    // The sums stay below 1, where no fused activation changes them.
    const auto count = static_cast<float>(errors.size());
    Tensors terms = values_;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (isIn(facts_.addends, i)) terms[i] = Tensor(dtype::f32, terms[i].shape());
    }
    terms[erring] = tabulate(terms[erring].shape(), [&, term, largestError, count](size_t at) {
      return term(errors[at] / largestError) / count;
    });
    terms[other] =
        tabulate(terms[other].shape(), [&, term, largestOther](size_t at) { return term(others[at] / largestOther); });
    const Floats sums = rerun(std::move(terms));
    const double unit = double{largestError} * largestOther;
    if (isWorstCase) return widen([&, count, unit](size_t at) { return unit * (sums[at] * count); });
    widen([&, count, unit](size_t at) { return unit * (kRootSumFactor * std::sqrt(sums[at] * count)); });
  }

  // Moves the operands to both ends of their radii, which bounds an op that is monotonic or convex in them. Any other
  // is also moved at random, by up to twice as much.
  void probe(const std::vector<size_t>& moved, int randomProbes) {
    const Floats result(result_);
    std::vector<float> furthest(result_.size());
    Random random(0);
    for (int turn = 0; turn < 2 + randomProbes; ++turn) {
      Tensors operands = values_;
      for (const size_t i : moved) {
        const Floats values(values_[i]);
        const Floats radius(operands_[i].radius);
        operands[i] = tabulate(values_[i].shape(), [&](size_t at) {
          return values[at] + radius[at] * (turn < 2 ? 1 - 2 * turn : 4 * random.unit() - 2);
        });
      }
      const Floats changed = rerun(std::move(operands));
      for (size_t at = 0; at < furthest.size() && at < changed.size(); ++at) {
        const float distance = std::abs(changed[at] - result[at]);
        if (std::isfinite(distance)) furthest[at] = std::max(furthest[at], distance);
        isBounded_ = isBounded_ && (std::isfinite(distance) || !std::isfinite(result[at]));
      }
    }
    widen([&](size_t at) { return furthest[at]; });
  }

  // In proportion to the element, or to the terms that may have cancelled in it.
  void addFloatError() {
    const Floats result(result_);
    float least = facts_.accuracy == Accuracy::one ? 1 : 0;
    if (facts_.accuracy == Accuracy::tensor || facts_.flow == Flow::whole) least = std::max(least, result.largest());
    const bool reduces = facts_.is(Fact::orderFree) && facts_.flow != Flow::contraction && !values_.empty() &&
                         values_[0].type() == dtype::f32 && values_[0].size() > result_.size();
    if (reduces) least = static_cast<float>(Floats(values_[0]).rootMeanSquare());
    // An engine may cut a function's tail short by a unit roundoff of 1, as TFLite does that of the logistic below -9.
    if (facts_.accuracy == Accuracy::element && values_.size() == 1) least = std::max(least, 0x1p-24F / kFloatError);
    widen([least, values = result.data()](size_t at) {
      const float size = std::abs(values[at]);
      return size < HUGE_VALF ? kFloatError * (size > least ? size : least) : 0;
    });
  }

  const Node& node_;
  const OpFacts& facts_;
  const std::vector<Estimate>& operands_;
  Twins& twins_;
  Tensors values_;
  Tensor result_;
  Tensor radius_;  // absent while it is zero
  bool isBounded_ = true;
};

}  // namespace

Estimate estimateOfResult(const Node& node, const std::vector<Estimate>& operands, Twins& twins) {
  return twins.isCast(node) ? operands[0] : Propagation(node, operands, twins).run();
}

}  // namespace assay::layers
