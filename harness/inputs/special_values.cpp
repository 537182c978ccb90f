#include "harness/inputs/special_values.h"

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr double kMostSquares = 0x1p16;

struct Bounds {
  explicit Bounds(ElementType of) : type(of) {
    // The smallest floats have few values besides their ends, and the least normal f16 is an everyday number.
    if (type.component().bits() <= 8) return;
    // The squares of a vector's elements are summed too, which f16 has no room for in any case.
    most = std::sqrt(type.largestFinite() / (type == dtype::f16 ? 1 : kMostSquares));
    least = type == dtype::f16 ? 0 : std::sqrt(type.smallestNormal());
  }

  ElementType type;
  double least = 0;
  double most = INFINITY;
};

}  // namespace

bool isExtreme(double x, ElementType type) {
  thread_local Bounds bounds(type);
  if (bounds.type != type) bounds = Bounds(type);
  return x != 0 && std::isfinite(x) && (std::abs(x) > bounds.most || std::abs(x) < bounds.least);
}

bool isSpecial(double x, ElementType type) {
  return !std::isfinite(x) || (x == 0 && std::signbit(x)) || isExtreme(x, type);
}

bool holds(const Tensor& x, bool (*test)(double, ElementType)) {
  if (x.type().is(kReal))
    return std::ranges::any_of(toVector<double>(x), [&](double value) { return test(value, x.type()); });
  return x.type().is(kComplex) && std::ranges::any_of(toVector<Complex128>(x), [&](Complex128 value) {
           return test(value.real(), x.type()) || test(value.imag(), x.type());
         });
}

bool isAllNaN(const Tensor& x) {
  return x.type().is(kReal) && x.size() > 0 &&
         !holds(x, [](double value, ElementType /*type*/) { return !std::isnan(value); });
}

bool areFinite(std::span<const Tensor* const> values) {
  return std::ranges::none_of(values, [](const Tensor* value) { return holds(*value, isNotFinite); });
}

bool holdsSpecial(const Tensors& values) {
  return std::ranges::any_of(values, [](const Tensor& value) { return holds(value, isSpecial); });
}

}  // namespace assay
