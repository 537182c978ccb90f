#include "harness/diff/accuracy.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <numbers>

#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

// Engines compute 16-bit floats in f32, and lose only what a few roundings of those cost.
constexpr double kUnitRoundoffsOfOp = 16;
constexpr double kUnitRoundoffsOfNarrowOp = 3;

double errorOfOp(ElementType type) {
  return std::ldexp(type.bits() == 16 ? kUnitRoundoffsOfNarrowOp : kUnitRoundoffsOfOp, -type.precision());
}

// The number of elements in the last `count` axes.
int64_t sizeOfLast(const Tensor& x, int64_t count) {
  int64_t size = 1;
  for (int64_t axis = std::max<int64_t>(x.rank() - count, 0); axis < x.rank(); ++axis) size *= x.dim(axis);
  return size;
}

// The error of each element is in proportion to `least`, or to the largest in its run of `block` elements.
Tensor withError(const Tensor& x, int64_t block, double least, Random& random) {
  std::vector<Complex128> values = toVector<Complex128>(x);
  const double relative = errorOfOp(x.type());
  // An approximation may err to one side throughout.
  const double upward = random.pick({0.0, 0.5, 0.5, 1.0});
  for (int64_t first = 0; first < x.size(); first += block) {
    const std::span run = std::span(values).subspan(first, std::min(block, x.size() - first));
    double largest = least;
    for (const Complex128 value : run) {
      if (const double size = std::abs(value); std::isfinite(size)) largest = std::max(largest, size);
    }
    if (largest == 0) continue;
    for (Complex128& value : run)
      value += relative * largest * Complex128(random.chance(upward) ? 1 : -1, random.chance(0.5) ? 1 : -1);
  }
  return fromVector(x.type(), x.shape(), values);
}

// The formula of a complex atan2 puts a logarithm's cut where the angle is pi, so rounding decides its sign.
Tensor withEitherPi(const Tensor& angles, Random& random) {
  std::vector<Complex128> values = toVector<Complex128>(angles);
  for (Complex128& x : values) {
    if (std::numbers::pi - std::abs(x.real()) < errorOfOp(angles.type()) && random.chance(0.5)) x.real(-x.real());
  }
  return fromVector(angles.type(), angles.shape(), values);
}

// From the highest bit that is set in any finite element down to the lowest.
int spanOfBits(const Tensor& x) {
  int highest = INT_MIN;
  int lowest = INT_MAX;
  for (const Complex128 element : toVector<Complex128>(x)) {
    for (const double part : {element.real(), element.imag()}) {
      if (part == 0 || !std::isfinite(part)) continue;
      int exponent = 0;
      const auto bits = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(part), &exponent), 64));
      highest = std::max(highest, exponent);
      lowest = std::min(lowest, exponent - 64 + std::countr_zero(bits));
      if (highest - lowest >= x.type().precision()) return highest - lowest;
    }
  }
  return highest < lowest ? 0 : highest - lowest;
}

}  // namespace

Tensor approximated(const OpFacts& facts, const Tensor& operand, const Tensor& result, Random& random) {
  if (result.type().component().bits() <= 8 || result.size() == 0) return result;
  switch (facts.accuracy) {
    case Accuracy::exact:
      return result;
    case Accuracy::element:
      return withError(result, 1, 0, random);
    case Accuracy::modulus:
      return operand.type().is(kComplex) ? withError(result, 1, 0, random) : result;
    case Accuracy::angle:
      return withError(result.type().is(kComplex) ? withEitherPi(result, random) : result, 1, 0, random);
    case Accuracy::one:
      return withError(result, 1, 1, random);
    case Accuracy::narrowSum:
      return result.type().bits() == 16 ? withError(result, result.size(), 0, random) : result;
    case Accuracy::tensor:
      return withError(result, facts.axes.last > 0 ? sizeOfLast(result, facts.axes.last) : result.size(), 0, random);
    case Accuracy::matrix:
      break;
  }
  const int64_t batchRank = std::max<int64_t>(operand.rank() - 2, 0);
  return withError(result, sizeOfLast(result, result.rank() - batchRank), 0, random);
}

Tensor approximatedLevels(const Tensor& operand, Random& random) {
  std::vector<double> values = toVector<double>(operand);
  for (double& x : values) {
    if (x != 0 && std::isfinite(x)) x += errorOfOp(dtype::f32) * std::max(std::abs(x), 1.0) * random.pick({1, -1});
  }
  return fromVector(operand.type(), operand.shape(), values);
}

Tensor approximatedMatrices(const Tensor& matrices, Random& random) {
  return withError(matrices, sizeOfLast(matrices, 2), 0, random);
}

bool mayRoundInAnotherOrder(ir::Op op, const OpFacts& facts, std::span<const Tensor* const> operands) {
  if (!facts.is(Fact::orderFree) || facts.is(Fact::ordering)) return false;
  const auto adds = [](ir::Op inner) { return factsOf(inner).is(Fact::sum); };
  if (!op.regions().empty() && std::ranges::none_of(op.nestedOps(), adds)) return false;
  int bits = std::bit_width(static_cast<uint64_t>(operands[0]->size()));
  for (const Tensor* operand : operands) bits += operand->type().is(kInexact) ? spanOfBits(*operand) : 0;
  return bits > operands[0]->type().precision();
}

// The rounding errors of n terms add up as the square root of n.
int bitsOfSum(const OpFacts& facts, std::span<const Tensor> operands, const Tensor& result) {
  double terms = static_cast<double>(operands[0].size()) / static_cast<double>(std::max<int64_t>(result.size(), 1));
  if (facts.flow == Flow::contraction && operands.size() > 1)
    terms = std::sqrt(terms * static_cast<double>(operands[1].size()));
  return std::max(1, result.type().precision() + 1 - static_cast<int>(std::log2(std::max(terms, 1.0)) / 2));
}

}  // namespace assay
