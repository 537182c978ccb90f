// Ops that read or change shapes, or make a tensor from one.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tfl/operands.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

Kernel shape(OpView& op) {
  op.ignore({"out_type"});
  return [type = op.resultType().element](const Tensor& x) { return fromVector(type, x.shape()); };
}

Tensor rank(const Tensor& x) { return fromScalar(dtype::i32, x.rank()); }

// Where both shapes have a zero, -1 is worked out from the other dimensions.
Tensor reshape(const Tensor& x, const Tensor& wanted) {
  Shape shape = integers(wanted);
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) {
    *unknown = 1;
    const auto nonzeroCount = [](Shape dimensions) {
      std::erase(dimensions, 0);
      return elementCount(dimensions);
    };
    *unknown = (elementCount(shape) == 0 ? nonzeroCount(x.shape()) : x.size()) / nonzeroCount(shape);
  }
  require(elementCount(shape) == x.size(), "cannot reshape ", x, " to ", integers(wanted));
  return x.reshaped(shape);
}

Tensor expandDims(const Tensor& x, const Tensor& axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + soleAxis(axis, x.rank() + 1), 1);
  return x.reshaped(shape);
}

Kernel squeeze(OpView& op) {
  return [listed = op.attr("squeeze_dims", Ints())](const Tensor& x) {
    Shape shape = x.shape();
    for (const int64_t axis : listed) {
      require(x.dim(axis) == 1, "axis ", axis, " of ", x, " cannot be squeezed");
      shape[math::wrapAxis(axis, x.rank())] = kDynamic;
    }
    std::erase(shape, listed.empty() ? 1 : kDynamic);
    return x.reshaped(shape);
  };
}

Tensor broadcastArgs(const Tensor& a, const Tensor& b) {
  return fromVector(a.type(), math::broadcastShape(integerList(a), integerList(b)));
}

Tensor broadcastTo(const Tensor& x, const Ints& shape) { return math::broadcastTo(x, shape); }

Tensor fill(const Ints& shape, const Tensor& value) {
  math::requireRank(value, 0, "the value");
  return math::broadcastTo(value, shape);
}

Tensor zerosLike(const Tensor& x) { return {x.type(), x.shape()}; }

// Each element is the one before plus the step, so floats drift.
Tensor range(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  return withComputeType<kSigned | kReal>(start.type(), [&]<class T>() {
    require(start.size() == 1 && limit.size() == 1 && delta.size() == 1, "the bounds and the step must be scalars");
    T value = elementAt<T>(start, 0);
    const T end = elementAt<T>(limit, 0);
    const T step = elementAt<T>(delta, 0);
    require(step > 0 ? value <= end : step < 0 && value >= end, "steps of ", static_cast<double>(step),
            " do not lead from ", static_cast<double>(value), " to ", static_cast<double>(end));
    using Exact = std::conditional_t<Real<T>, T, long double>;
    const Exact count = std::ceil((static_cast<Exact>(end) - static_cast<Exact>(value)) / static_cast<Exact>(step));
    Tensor values(elementTypeOf<T>(), {count < Exact{0x1p62} ? static_cast<int64_t>(count) : INT64_MAX});
    for (T& element : values.mutableElements<T>()) element = std::exchange(value, value + step);
    return convert(values, start.type());
  });
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflShape(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.broadcast_args", broadcastArgs);
  addOnStorage(ops, "tfl.broadcast_to", broadcastTo, moves({0}));
  addOnStorage(ops, "tfl.expand_dims", expandDims, moves({0}));
  addOnStorage(ops, "tfl.fill", fill, moves({1}));
  ops.add("tfl.range", range, Fact::sizedByValues);
  ops.add("tfl.rank", rank, measures({0}));
  addOnStorage(ops, "tfl.reshape", reshape, moves({0}) | Fact::reshape);
  ops.add("tfl.shape", shape, measures({0}));
  addOnStorage(ops, "tfl.squeeze", squeeze, moves({0}));
  ops.add("tfl.zeros_like", zerosLike, {.types = kBoolean | kNumeric}, measures({0}));
}

}  // namespace assay
