// Reductions along axes, and scans.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

using math::Fold;

constexpr TypeSet kOrdered = kInteger | kReal;

template <Tensor (*Reduce)(const Tensor&, const Ints&)>
Kernel reduction(OpView& op) {
  return [keep = op.attr("keep_dims", false)](const Tensor& x, const Tensor& indices) {
    Ints axes = integers(indices);
    for (int64_t& axis : axes) axis = math::wrapAxis(axis, x.rank());
    math::requireDistinctAxes(axes, x.rank(), "reduced axes");
    const Tensor result = Reduce(x, axes);
    return keep ? result.reshaped(math::keptShape(x.shape(), axes)) : result;
  };
}

template <Fold Operation>
Tensor folded(const Tensor& x, const Ints& axes) {
  // With nothing to combine, -0 and denormals pass through.
  if (elementCount(math::pick(x.shape(), axes)) == 1) {
    return x.reshaped(math::pick(x.shape(), math::otherAxes(axes, x.rank())));
  }
  // A denormal is too small to matter in a sum, and any other fold gives one of its elements.
  return tf::flushDenormals(math::reduce(Operation == Fold::product ? tf::flushDenormals(x) : x, axes, Operation));
}

// The mean of no complex numbers is zero, where that of no floats is NaN.
Tensor mean(const Tensor& x, const Ints& axes) {
  if (x.size() == 0 && x.type().is(kComplex)) return folded<Fold::sum>(x, axes);
  return tf::flushDenormals(math::mean(x, axes));
}

// In the element type, in which it may overflow.
Tensor sumOfSquares(const Tensor& x, const Ints& axes) {
  static const auto kMultiply = tf::binary([](Numeric auto a, Numeric auto b) { return a * b; });
  return math::reduce(kMultiply(x, tf::conjugate(x)), axes, Fold::sum);
}

Tensor euclideanNorm(const Tensor& x, const Ints& axes) {
  static const auto kRoot = tf::unary([](Numeric auto sum) { return std::sqrt(sum); });
  return kRoot(sumOfSquares(x, axes));
}

Tensor l2Loss(const Tensor& x) {
  static const auto kHalve = tf::unary([](Real auto sum) { return sum / 2; });
  return kHalve(sumOfSquares(x, math::sequence(x.rank())));
}

// TensorFlow's search starts from the finite value furthest from the extreme, so NaN and one infinity count as that.
template <Fold Extreme>
Kernel argExtremum(OpView& op) {
  const ElementType element = op.operandType(0).element;
  const double largest = element.is(kReal) ? element.largestFinite() : 0;
  const auto bounded = tf::unary([largest]<Real T>(T x) {
    const auto limit = static_cast<T>(largest);
    return Extreme == Fold::max ? std::max(-limit, x) : std::min(limit, x);
  });
  return [bounded, type = op.resultType().element](const Tensor& x, int64_t axis) {
    return convert(math::argExtremum(x.type().is(kReal) ? bounded(x) : x, axis, Extreme), type);
  };
}

// TensorFlow's running logsumexp steps over a NaN, and makes one of two positive infinities.
bool derailsLogSumExp(const Tensor& x) {
  return std::ranges::any_of(toVector<double>(x), [](double value) { return std::isnan(value) || value == HUGE_VAL; });
}

template <Fold Operation>
Kernel scan(OpView& op) {
  const math::ScanOptions options{.exclusive = op.attr("exclusive", false), .reverse = op.attr("reverse", false)};
  return [options](const Tensor& x, int64_t axis) {
    Tensor result = tf::flushDenormals(math::scan(tf::flushDenormals(x), axis, Operation, options));
    if (Operation == Fold::logSumExp && derailsLogSumExp(x)) result.markUnspecified();
    return result;
  };
}

}  // namespace

void addTfReductions(Registry& ops) {
  const OpFacts reduces = alongOperand(1);
  ops.add("tf.All", reduction<folded<Fold::all>>, {.types = kBoolean}, reduces);
  ops.add("tf.Any", reduction<folded<Fold::any>>, {.types = kBoolean}, reduces);
  ops.add("tf.ArgMax", argExtremum<Fold::max>, {.types = kBoolean | kOrdered | kQint}, reduces | Fact::ordering);
  ops.add("tf.ArgMin", argExtremum<Fold::min>, {.types = kBoolean | kOrdered | kQint}, reduces | Fact::ordering);
  ops.add("tf.Cumprod", scan<Fold::product>, {.types = kNumeric}, accumulates({0}) | Fact::orderFree);
  ops.add("tf.Cumsum", scan<Fold::sum>, {.types = kNumeric}, accumulates({0}) | Fact::orderFree);
  ops.add("tf.CumulativeLogsumexp", scan<Fold::logSumExp>, {.types = kReal}, reduces | Accuracy::one);
  ops.add("tf.EuclideanNorm", reduction<euclideanNorm>, {.types = kNumeric},
          reduces | Fact::orderFree | Accuracy::element);
  ops.add("tf.L2Loss", l2Loss, {.types = kReal}, Fact::orderFree);
  ops.add("tf.Max", reduction<folded<Fold::max>>, {.types = kOrdered | kQint}, reduces | Fact::ordering);
  ops.add("tf.Mean", reduction<mean>, {.types = kNumeric}, reduces | Fact::orderFree | Accuracy::element);
  ops.add("tf.Min", reduction<folded<Fold::min>>, {.types = kOrdered | kQint}, reduces | Fact::ordering);
  ops.add("tf.Prod", reduction<folded<Fold::product>>, {.types = kNumeric},
          reduces | Fact::orderFree | Accuracy::narrowSum);
  ops.add("tf.Sum", reduction<folded<Fold::sum>>, {.types = kNumeric}, reduces | Fact::orderFree | Accuracy::narrowSum);
}

}  // namespace assay
