#include "interpreter/ops/memref/combining.h"

#include <cmath>

#include "interpreter/math/scalar.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay::memref {

Combiner::Combiner(const ir::Attribute& kind, ElementType type)
    : kind_(static_cast<Kind>(kind.as<int64_t>())), type_(type) {
  if (!type.is(kReal | kInteger | kBoolean) || type.bits() > 64)
    unsupported("combining elements of type ", type, " is not supported");
}

Tensor Combiner::identity() const {
  const uint64_t sign = uint64_t{1} << (type_.bits() - 1);
  const auto word = [&](uint64_t bits) { return fromScalar(type_, math::zeroExtended(bits, type_.bits())); };
  switch (kind_) {
    case Kind::assign: {
      Tensor any(type_);
      any.markUnspecified();
      return any;
    }
    case Kind::andi:
    case Kind::minu:
      return word(~uint64_t{0});
    case Kind::maxs:
      return word(sign);
    case Kind::mins:
      return word(sign - 1);
    case Kind::maximumf:
      return fromScalar(type_, -HUGE_VAL);
    case Kind::minimumf:
      return fromScalar(type_, HUGE_VAL);
    case Kind::maxnumf:
    case Kind::minnumf:
      return fromScalar(type_, std::nan(""));
    case Kind::mulf:
    case Kind::muli:
      return fromScalar(type_, int64_t{1});
    default:
      return Tensor(type_);
  }
}

double Combiner::combineReals(double a, double b) const {
  switch (kind_) {
    case Kind::addf:
      return a + b;
    case Kind::mulf:
      return a * b;
    case Kind::maximumf:
      return math::maximum(a, b);
    case Kind::minimumf:
      return math::minimum(a, b);
    case Kind::maxnumf:
      return std::fmax(a, b);
    default:
      return std::fmin(a, b);
  }
}

uint64_t Combiner::combineWords(uint64_t a, uint64_t b) const {
  const bool isLess = math::signExtended(a, type_.bits()) < math::signExtended(b, type_.bits());
  switch (kind_) {
    case Kind::addi:
      return a + b;
    case Kind::muli:
      return a * b;
    case Kind::andi:
      return a & b;
    case Kind::ori:
      return a | b;
    case Kind::xori:
      return a ^ b;
    case Kind::maxs:
      return isLess ? b : a;
    case Kind::mins:
      return isLess ? a : b;
    case Kind::maxu:
      return std::max(a, b);
    default:
      return std::min(a, b);
  }
}

Tensor Combiner::operator()(const Tensor& old, const Tensor& value) const {
  if (kind_ == Kind::assign) return value;
  const auto low = [&](uint64_t word) { return math::zeroExtended(word, type_.bits()); };
  Tensor result =
      type_.is(kReal)
          ? fromScalar(type_, combineReals(elementAt<double>(old, 0), elementAt<double>(value, 0)))
          : fromScalar(type_, low(combineWords(low(elementAt<uint64_t>(old, 0)), low(elementAt<uint64_t>(value, 0)))));
  result.setMarks(std::max(old.worstMark(), value.worstMark()));
  return result;
}

}  // namespace assay::memref
