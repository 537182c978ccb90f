#include "interpreter/ops/vector/fold.h"

#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/scalar.h"
#include "interpreter/value/marks.h"

namespace assay::vectors {
namespace {

using enum Combining;

// Integers are held sign-extended, which keeps their unsigned order too.
int64_t combined(Combining kind, int64_t x, int64_t y) {
  const auto a = static_cast<uint64_t>(x);
  const auto b = static_cast<uint64_t>(y);
  switch (kind) {
    case add:
      return static_cast<int64_t>(a + b);
    case mul:
      return static_cast<int64_t>(a * b);
    case minui:
      return a < b ? x : y;
    case maxui:
      return a > b ? x : y;
    case minsi:
      return std::min(x, y);
    case maxsi:
      return std::max(x, y);
    case andi:
      return x & y;
    case ori:
      return x | y;
    case xori:
      return x ^ y;
    default:
      invalid("this kind does not combine integers");
  }
}

double combined(Combining kind, double x, double y) {
  switch (kind) {
    case add:
      return x + y;
    case mul:
      return x * y;
    case minnumf:
      return std::isnan(x) ? y : std::isnan(y) ? x : math::minimum(x, y);
    case maxnumf:
      return std::isnan(x) ? y : std::isnan(y) ? x : math::maximum(x, y);
    case minimumf:
      return math::minimum(x, y);
    case maximumf:
      return math::maximum(x, y);
    default:
      invalid("this kind does not combine floats");
  }
}

int64_t narrowed(int64_t x, ElementType type) { return math::signExtended(x, type.bits()); }

double narrowed(double x, ElementType type) {
  if (type == dtype::f64) return x;
  return type == dtype::f32 ? static_cast<float>(x) : elementAt<double>(fromScalar(type, x), 0);
}

// The lanes of an operand, and the one that the present point of the space has.
template <class T>
struct Cursor {
  Cursor(const Fold::Operand& operand, const Shape& space) : values(toVector<T>(operand.value)), strides(space.size()) {
    const Tensor& x = operand.value;
    if (x.type().is(kInteger) && x.type().bits() > 64) unsupported("integers of over 64 bits are not supported here");
    verify(x.type().is(kBoolean | kInteger | kReal), "does not take elements of type ", x.type());
    const bool isWithin = std::ranges::all_of(operand.axes, [&](int64_t axis) { return axis < std::ssize(space); });
    verify(isWithin && x.shape() == math::pick(space, operand.axes), x, " does not fit the iteration space ", space);
    for (size_t i = 0; const int64_t stride : math::stridesOf(x.shape())) strides[operand.axes[i++]] += stride;
    if constexpr (Integer<T>) {
      for (T& value : values) value = narrowed(value, x.type());
    }
  }

  void moveTo(const Ints& point) {
    at = 0;
    for (size_t axis = 0; axis < point.size(); ++axis) at += point[axis] * strides[axis];
  }

  std::vector<T> values;
  Ints strides;
  int64_t at = 0;
};

template <class T>
Tensor run(const Fold& fold) {
  const Tensor& initial = fold.accumulator.value;
  const ElementType type = initial.type();
  Cursor<T> sum(fold.accumulator, fold.space);
  std::vector<Cursor<T>> factors;
  for (const Fold::Operand& factor : fold.factors) factors.emplace_back(factor, fold.space);
  verify(!fold.mask || fold.mask.shape() == fold.space, "the mask ", fold.mask, " must have the shape ", fold.space);
  const std::span<const bool> mask = fold.mask ? fold.mask.elements<bool>() : std::span<const bool>();
  MarkBuffer marks(initial);
  int64_t next = 0;
  math::forEachIndex(fold.space, [&](const Ints& point) {
    const int64_t lane = next++;
    sum.moveTo(point);
    if (fold.mask.unspecified()) marks.add(sum.at, loosened(fold.mask.markAt(lane)));
    if (!mask.empty() && !mask[lane]) return;
    T term{};
    for (size_t i = 0; i < factors.size(); ++i) {
      factors[i].moveTo(point);
      const T value = factors[i].values[factors[i].at];
      term = i == 0 ? value : narrowed(combined(mul, term, value), type);
      marks.add(sum.at, fold.factors[i].value.markAt(factors[i].at));
    }
    sum.values[sum.at] = narrowed(combined(fold.kind, sum.values[sum.at], term), type);
  });
  Tensor result = fromVector(type, initial.shape(), sum.values);
  marks.moveTo(result);
  return result;
}

}  // namespace

Combining combiningOf(const ir::Attribute& kind) {
  static constexpr std::array<std::string_view, 13> kNames{"add",   "mul",      "minui",   "minsi", "minnumf",
                                                           "maxui", "maxsi",    "maxnumf", "and",   "or",
                                                           "xor",   "maximumf", "minimumf"};
  if (!kind) return add;
  const ir::Terms name = ir::bodyOf(kind);
  const auto* found = name.size() == 1 ? std::ranges::find(kNames, name[0].text) : kNames.end();
  verify(found != kNames.end(), kind.text(), " is no combining kind");
  return static_cast<Combining>(found - kNames.begin());
}

Tensor Fold::operator()() const {
  return accumulator.value.type().is(kReal) ? run<double>(*this) : run<int64_t>(*this);
}

Tensor neutralOf(Combining kind, ElementType type) {
  const uint64_t signBit = uint64_t{1} << (std::min(type.bits(), 64) - 1);
  switch (kind) {
    case mul:
      return fromScalar(type, 1);
    case minui:
    case andi:
      return fromScalar(type, -1);
    case minsi:
      return fromScalar(type, signBit - 1);
    case maxsi:
      return fromScalar(type, signBit);
    case minnumf:
    case maxnumf:
      return fromScalar(type, NAN);
    case minimumf:
      return fromScalar(type, INFINITY);
    case maximumf:
      return fromScalar(type, -INFINITY);
    default:
      return Tensor(type);
  }
}

}  // namespace assay::vectors
