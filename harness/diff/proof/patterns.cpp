#include "harness/diff/proof/patterns.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"

namespace assay::proof {
namespace {

ElementType containerOf(ElementType real) { return ElementType::integer(8 * real.bytes(), false); }

bool admits(ElementType type, double value, bool finiteOnly) {
  if (!type.is(kQuantized)) return !finiteOnly || std::isfinite(value);
  return value >= static_cast<double>(type.quantization().min) && value <= static_cast<double>(type.quantization().max);
}

}  // namespace

bool hasPatterns(ElementType type) {
  return (type.is(kBoolean | kInteger | kReal) && type.bits() <= 64) ||
         (type.is(kQuantized) && !type.quantization().axis);
}

Patterns patternsOf(const Tensor& x) {
  Patterns patterns = toVector<uint64_t>(x.type().is(kReal) ? x.retyped(containerOf(x.type())) : x);
  for (uint64_t& pattern : patterns) pattern = math::zeroExtended(pattern, x.type().bits());
  return patterns;
}

Tensor fromPatterns(ElementType type, Shape shape, const Patterns& patterns) {
  if (!type.is(kReal)) return fromVector(type, std::move(shape), patterns);
  return fromVector(containerOf(type), std::move(shape), patterns).retyped(type);
}

Tensor ones(ElementType type, const Shape& shape) { return math::broadcastTo(fromScalar(type, int64_t{1}), shape); }

bool isAdmitted(const Tensor& x, bool finiteOnly) {
  return std::ranges::all_of(toVector<double>(x), [&](double value) { return admits(x.type(), value, finiteOnly); });
}

Patterns everyPattern(ElementType type, bool finiteOnly) {
  Patterns patterns(size_t{1} << type.bits());
  std::iota(patterns.begin(), patterns.end(), 0);
  const std::vector<double> values = toVector<double>(fromPatterns(type, {std::ssize(patterns)}, patterns));
  std::erase_if(patterns, [&](uint64_t pattern) { return !admits(type, values[pattern], finiteOnly); });
  return patterns;
}

}  // namespace assay::proof
