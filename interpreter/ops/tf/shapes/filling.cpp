// Tensors made from a shape and a few scalars.
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rearrange.h"
#include "interpreter/ops/tf/containers/variant_arithmetic.h"
#include "interpreter/ops/tf/operands.h"
#include "interpreter/ops/tf/shapes/ranges.h"
#include "interpreter/ops/tf/unspecified.h"

namespace assay {
namespace {

// Old graphs give some scalars as vectors of one element.
Tensor asScalar(const Tensor& x, std::string_view what) {
  require(x.rank() <= 1 && x.size() == 1, what, " must be a scalar, got ", x);
  return x.reshaped({});
}

Tensor fill(const Ints& shape, const Tensor& value) { return math::broadcastTo(asScalar(value, "the value"), shape); }

Tensor onesLike(const Tensor& x) { return math::broadcastTo(fromScalar(x.type(), 1), x.shape()); }

Kernel empty(OpView& op) {
  const ElementType type = op.resultType().element;
  if (type.storage() == Storage::handle) unsupported("elements of type ", type);
  return [type, initialized = op.attr("init", false)](const Tensor& shape) {
    const Shape sizes = tf::integerVector(shape, "the shape");
    return initialized || !type.isPlain() ? Tensor(type, sizes) : tf::unspecifiedZeros(type, sizes);
  };
}

Kernel oneHot(OpView& op) {
  return [axis = op.attr("axis", -1)](const Tensor& indices, int64_t depth, const Tensor& on, const Tensor& off) {
    math::verifySameType(on, off);
    return math::oneHot(indices, depth, on, off, axis);
  };
}

template <Real T>
T roundedTo(ElementType type, T value) {
  return elementAt<T>(fromScalar(type, value), 0);
}

// start + i * step for each i below `count`. TensorFlow fuses the two operations in f32 and f64 alone.
template <Ordered T>
Tensor progression(ElementType type, T start, T step, int64_t count) {
  Tensor values = Tensor::uninitialized(elementTypeOf<T>(), {count});
  for (int64_t position = 0; T& value : values.mutableElements<T>()) {
    const auto i = static_cast<T>(position++);
    if constexpr (Real<T>) {
      value = type == values.type() ? std::fma(i, step, start) : start + roundedTo(type, roundedTo(type, i) * step);
    } else {
      value = start + i * step;
    }
  }
  return convert(values, type);
}

template <Ordered T>
int64_t rangeLength(ElementType type, T start, T limit, T delta) {
  require(delta != 0, "the step must not be zero");
  require(delta > 0 ? start <= limit : start >= limit, "steps of ", delta, " do not lead from ", start, " to ", limit);
  if constexpr (Integer<T>) {
    const uint64_t count = tf::integerRangeLength(start, limit, delta);
    require(count <= INT64_MAX, "the range has too many elements to count");
    return static_cast<int64_t>(count);
  } else {
    const T count = std::ceil(std::abs(roundedTo(type, roundedTo(type, limit - start) / delta)));
    require(count < 0x1p63, "the range has too many elements to count");
    return static_cast<int64_t>(count);
  }
}

Tensor range(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  math::verifySameType(start, limit);
  math::verifySameType(start, delta);
  const ElementType type = start.type();
  return withComputeType<kInteger | kReal>(type, [&]<class T>() {
    const T first = elementAt<T>(asScalar(start, "the start"), 0);
    const T step = elementAt<T>(asScalar(delta, "the step"), 0);
    return progression(type, first, step,
                       rangeLength(type, first, elementAt<T>(asScalar(limit, "the limit"), 0), step));
  });
}

// The last of several elements is exactly `stop`.
Tensor linSpace(const Tensor& start, const Tensor& stop, int64_t count) {
  math::verifySameType(start, stop);
  math::requireRank(start, 0, "the start");
  math::requireRank(stop, 0, "the stop");
  require(count > 0, "the number of elements must be positive, got ", count);
  if (count == 1) return start.reshaped({1});
  return withComputeType<kReal>(start.type(), [&]<class T>() {
    const T first = elementAt<T>(start, 0);
    Tensor values =
        progression(start.type(), first, (elementAt<T>(stop, 0) - first) / static_cast<T>(count - 1), count);
    values = math::updateSlice(std::move(values), start.reshaped({1}), {0});
    return math::updateSlice(std::move(values), stop.reshaped({1}), {count - 1});
  });
}

}  // namespace

void addTfFilling(Registry& ops) {
  ops.add("tf.Empty", empty, {.types = kSigned});
  ops.add("tf.Fill", fill, {.typedOperand = 1}, moves({1}));
  ops.add("tf.LinSpace", linSpace, {.types = kReal});
  ops.add("tf.OneHot", oneHot, {.typedOperand = 2}, moves({2, 3}) | indexedBy({0}));
  ops.add("tf.OnesLike", onesLike, {.types = kBoolean | kNumeric}, measures({0}));
  ops.add("tf.Range", range, {.types = kInteger | kReal}, Fact::sizedByValues);
  ops.add("tf.ZerosLike", zerosLike, {.types = kBoolean | kNumeric | kQint | kString | kVariant}, measures({0}));
}

}  // namespace assay
