// Reductions along an axis, and over the windows of an image.
#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/math/window.h"
#include "interpreter/ops/tosa/definition.h"

namespace assay::tosa {
namespace {

using math::Fold;

// `extremum` of the numbers among its elements, and NaN only where there is none. `filler` loses to any number.
Tensor skippingNaN(const Tensor& x, double filler, const std::function<Tensor(const Tensor&)>& extremum) {
  std::vector<double> numbers = toVector<double>(x);
  std::vector<double> presence(numbers.size());
  for (size_t at = 0; at < numbers.size(); ++at) {
    if (std::isnan(numbers[at])) numbers[at] = presence[at] = filler;
  }
  Tensor result = extremum(fromVector(dtype::f64, x.shape(), numbers));
  const Tensor found = extremum(fromVector(dtype::f64, x.shape(), presence));
  for (size_t at = 0; double& value : result.mutableElements<double>()) {
    if (found.elements<double>()[at++] == filler) value = NAN;
  }
  return convert(result, x.type());
}

Tensor reduced(const Tensor& x, int64_t axis, Fold fold) {
  return math::reduce(x, {checkedAxis(x, axis)}, fold).reshaped(math::keptShape(x.shape(), {axis}));
}

template <Fold Which>
Kernel reduction(OpView& op) {
  return [axis = op.attr<int64_t>("axis")](const Tensor& x) { return reduced(x, axis, Which); };
}

template <Fold Which>
Kernel extremum(OpView& op) {
  return [axis = op.attr<int64_t>("axis"), skipsNaN = ignoresNaN(op)](const Tensor& x) {
    const auto fold = [&](const Tensor& values) { return reduced(values, axis, Which); };
    return skipsNaN && x.type().is(kReal) ? skippingNaN(x, Which == Fold::max ? -INFINITY : INFINITY, fold) : fold(x);
  };
}

// No partial sum of integers may overflow.
Kernel sum(OpView& op) {
  return [axis = op.attr<int64_t>("axis")](const Tensor& x) {
    if (x.type().is(kReal)) return reduced(x, axis, Fold::sum);
    const auto [outer, length, inner] = math::AxisSplit(x.shape(), checkedAxis(x, axis));
    std::vector<Exact> sums(outer * inner);
    for (int64_t at = 0; const Exact term : exactValues(x)) {
      Exact& total = sums[at / (length * inner) * inner + at % inner];
      if (fits(total, x.type())) total += term;
      ++at;
    }
    return fromExact(x.type(), math::keptShape(x.shape(), {axis}), sums);
  };
}

// The first of the greatest elements. A NaN is above all numbers, or with IGNORE below them.
Kernel argmax(OpView& op) {
  return [axis = op.attr<int64_t>("axis"), skipsNaN = ignoresNaN(op), type = storedResult(op)](const Tensor& x) {
    Tensor indices = math::argExtremum(x, checkedAxis(x, axis), Fold::max);
    if (!x.type().is(kReal)) return convert(indices, type);
    const auto [outer, length, inner] = math::AxisSplit(x.shape(), axis);
    const std::vector<double> values = toVector<double>(x);
    for (int64_t lane = 0; int64_t& best : indices.mutableElements<int64_t>()) {
      const auto rankOf = [&, start = lane / inner * length * inner + lane % inner, step = inner](int64_t index) {
        const double value = values[start + index * step];
        return std::isnan(value) ? std::pair(skipsNaN ? -1 : 1, 0.0) : std::pair(0, value);
      };
      best = std::ranges::max(std::views::iota(int64_t{0}, length), {}, rankOf);
      ++lane;
    }
    return convert(indices, type);
  };
}

// Over NHWC.
class Pool {
 public:
  explicit Pool(OpView& op) : window_(4) {
    const Ints kernel = op.attr<Ints>("kernel");
    const Ints stride = op.attr<Ints>("stride");
    const Ints pad = op.attr<Ints>("pad");
    for (size_t i = 0; i < 2; ++i) {
      const math::WindowAxis& axis = window_[i + 1] = {kernel.at(i), stride.at(i), 1, 1, pad.at(2 * i), pad[2 * i + 1]};
      verify(axis.size > 0 && axis.stride > 0, "the kernel and the stride must be positive");
      verify(std::min(axis.low, axis.high) >= 0 && std::max(axis.low, axis.high) < axis.size, "the padding ", pad,
             " must be at least 0 and less than the kernel ", kernel);
    }
  }

  Tensor operator()(const Tensor& x, math::Pooling pooling) const {
    math::requireRank(x, 4, "the input");
    for (const int64_t i : {1, 2}) {
      const math::WindowAxis& axis = window_[i];
      exactSteps(checkedAdd(checkedAdd(x.dim(i), axis.low), axis.high) - axis.size, axis.stride, concat("axis ", i));
    }
    return math::pool(x, window_, pooling);
  }

 private:
  math::Window window_;
};

Kernel maxPool(OpView& op) {
  if (op.attr("dilation", Ints{1, 1}) != Ints{1, 1}) unsupported("the specification has no dilation here");
  return [pool = Pool(op), skipsNaN = ignoresNaN(op)](const Tensor& x) {
    const auto fold = [&](const Tensor& values) { return pool(values, math::Pooling::max); };
    return skipsNaN && x.type().is(kReal) ? skippingNaN(x, -INFINITY, fold) : fold(x);
  };
}

// A product with the specification's reciprocal_scale.
Exact dividedBy(Exact total, Exact count) {
  const int bits = std::bit_width(static_cast<uint64_t>(count - 1));
  return scale32(total, (Exact{(1 << 30) + 1} << bits) / count, 30 + bits, false);
}

// Padding does not count.
Kernel averagePool(OpView& op) {
  op.ignore({"acc_type"});  // it only bounds an engine's error
  return [pool = Pool(op)](const Tensor& x, const Tensor& inputZeroPoint, const Tensor& outputZeroPoint) {
    const int64_t from = zeroPointOf(x, inputZeroPoint, "input_zp");
    const int64_t to = zeroPointOf(x, outputZeroPoint, "output_zp");
    if (x.type().is(kReal)) return pool(x, math::Pooling::average);
    const Tensor sums = pool(convert(x, dtype::i64), math::Pooling::sum);
    const Tensor ones = math::broadcastTo(Tensor::scalar<int64_t>(1), x.shape());
    std::vector<Exact> values = exactValues(sums);
    for (size_t at = 0; const Exact count : exactValues(pool(ones, math::Pooling::sum))) {
      Exact& value = values[at++];
      const Exact total = value - from * count;
      const Exact mean = fits(total, dtype::i32) ? dividedBy(total, count) : kUnpredictable;
      value = mean == kUnpredictable ? mean : saturated(mean + to, x.type());
    }
    return fromExact(x.type(), sums.shape(), values);
  };
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaReduction(Registry& ops) {
  using namespace tosa;
  add(ops, "avg_pool2d", kNumbers, averagePool, accumulates({0}) | Fact::orderFree | Accuracy::element);
  add(ops, "max_pool2d", kNumbers, maxPool, accumulates({0}) | Fact::ordering);
  const Registry::Shared all(ops, alongAttribute("axis"));
  add(ops, "argmax", kNumbers, argmax, Fact::ordering);
  add(ops, "reduce_all", kBoolean, reduction<Fold::all>);
  add(ops, "reduce_any", kBoolean, reduction<Fold::any>);
  add(ops, "reduce_max", kNumbers, extremum<Fold::max>, Fact::ordering);
  add(ops, "reduce_min", kNumbers, extremum<Fold::min>, Fact::ordering);
  add(ops, "reduce_product", kNumbers, reduction<Fold::product>, Fact::orderFree | Accuracy::narrowSum);
  add(ops, "reduce_sum", kNumbers, sum, Fact::orderFree | Accuracy::narrowSum);
}

}  // namespace assay
