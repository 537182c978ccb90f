// Comparisons, logic, tests of floats, and choices between two tensors.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

using tf::binary;

constexpr TypeSet kComparable = kBoolean | kNumeric | kQint | kString;

template <bool Equal>
Kernel equality(OpView& op) {
  Kernel compare = tf::onStorage(binary([](const auto& x, const auto& y) { return (x == y) == Equal; }));
  if (op.attr("incompatible_shape_error", true)) return compare;
  return Kernel::raw(compare.arity(), [compare](const Call& call) {
    if (math::broadcastShapeIfAny(call.operand(0).shape(), call.operand(1).shape())) return compare.invoke(call);
    call.finish(Tensor::scalar(!Equal));
  });
}

Kernel approximateEqual(OpView& op) {
  const auto tolerance = static_cast<float>(op.attr("tolerance", 1e-5));
  const auto isClose = binary([tolerance](Inexact auto x, Inexact auto y) { return std::abs(x - y) <= tolerance; });
  return [isClose](const Tensor& x, const Tensor& y) {
    math::requireSameShape(x, y);
    return isClose(x, y);
  };
}

// A condition that is a vector picks whole rows.
Tensor select(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  if (condition.rank() != 1 || onTrue.rank() <= 1) return math::select(condition, onTrue, onFalse);
  require(condition.size() == onTrue.dim(0), condition, " must have one element for each row of ", onTrue);
  return math::select(math::broadcastInAxes(condition, onTrue.shape(), {0}), onTrue, onFalse);
}

Tensor selectV2(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  const Shape shape = math::broadcastShape(condition.shape(), math::broadcastShape(onTrue.shape(), onFalse.shape()));
  return math::select(condition.rank() == 0 ? condition : math::broadcastTo(condition, shape),
                      math::broadcastTo(onTrue, shape), math::broadcastTo(onFalse, shape));
}

Kernel checkNumerics(OpView& op) {
  return [message = op.attr<std::string>("message")](const Tensor& x) {
    for (int64_t position = 0; const double value : toVector<double>(x)) {
      if (!std::isfinite(value)) fail(message, ": element ", math::indexAt(position, x.shape()), " is ", value);
      ++position;
    }
    return x;
  };
}

// Integers are compared as f32, the type of the boundaries.
Kernel bucketize(OpView& op) {
  std::vector<double> boundaries = op.attr<std::vector<double>>("boundaries");
  for (double& boundary : boundaries) boundary = tf::flushed<float>(static_cast<float>(boundary));
  require(std::ranges::is_sorted(boundaries), "the boundaries must be sorted");
  return [boundaries](const Tensor& x) {
    Tensor buckets = Tensor::uninitialized(dtype::i32, x.shape());
    const Tensor values = x.type().is(kInteger) ? convert(x, dtype::f32) : tf::flushDenormals(x);
    std::ranges::transform(toVector<double>(values), buckets.mutableElements<int32_t>().begin(), [&](double value) {
      return static_cast<int32_t>(std::ranges::upper_bound(boundaries, value) - boundaries.begin());
    });
    return buckets;
  };
}

}  // namespace

void addTfComparison(Registry& ops) {
  ops.add("tf.ApproximateEqual", approximateEqual, {.types = kInexact}, Flow::elementwise | Fact::comparison);
  ops.add("tf.Bucketize", bucketize, {.types = kSigned | kReal}, Flow::elementwise);
  ops.add("tf.CheckNumerics", checkNumerics, {.types = kReal}, Flow::elementwise | Fact::effects);
  ops.add("tf.CheckNumericsV2", checkNumerics, {.types = kReal}, Flow::elementwise | Fact::effects);
  ops.add("tf.Equal", equality<true>, {.types = kComparable}, Flow::elementwise | Fact::comparison);
  addElementwise(ops, "tf.Greater", binary([](Ordered auto x, Ordered auto y) { return x > y; }), Fact::comparison);
  addElementwise(ops, "tf.GreaterEqual", binary([](Ordered auto x, Ordered auto y) { return x >= y; }),
                 Fact::comparison);
  addUnary(ops, "tf.IsFinite", [](Real auto x) { return std::isfinite(x); });
  addUnary(ops, "tf.IsInf", [](Real auto x) { return std::isinf(x); });
  addUnary(ops, "tf.IsNan", [](Real auto x) { return std::isnan(x); });
  addElementwise(ops, "tf.Less", binary([](Ordered auto x, Ordered auto y) { return x < y; }), Fact::comparison);
  addElementwise(ops, "tf.LessEqual", binary([](Ordered auto x, Ordered auto y) { return x <= y; }), Fact::comparison);
  addBinary(ops, "tf.LogicalAnd", [](Boolean auto x, Boolean auto y) { return x && y; });
  addUnary(ops, "tf.LogicalNot", [](Boolean auto x) { return !x; });
  addBinary(ops, "tf.LogicalOr", [](Boolean auto x, Boolean auto y) { return x || y; });
  ops.add("tf.NotEqual", equality<false>, {.types = kComparable}, Flow::elementwise | Fact::comparison);
  ops.add("tf.Select", select, {.types = kBoolean}, Flow::select | vectorsAlong(0));
  ops.add("tf.SelectV2", selectV2, {.types = kBoolean}, Flow::select);
}

}  // namespace assay
