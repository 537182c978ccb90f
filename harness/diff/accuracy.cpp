#include "harness/diff/accuracy.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr double kUnitRoundoffs = 32;
// Of one op. Engines compute 16-bit floats in f32, and lose only what a few roundings of those cost.
constexpr double kUnitRoundoffsOfOp = 16;
constexpr double kUnitRoundoffsOfNarrowOp = 3;

// What the error of this op is in proportion to, with its types: one of exact, element, one and tensor.
Accuracy scaleOf(ir::Op op, Accuracy declared) {
  switch (declared) {
    case Accuracy::matrix:
      return Accuracy::tensor;
    case Accuracy::modulus:
      return op.operands()[0].type().element.is(kComplex) ? Accuracy::element : Accuracy::exact;
    case Accuracy::angle:
      return Accuracy::element;
    case Accuracy::narrowSum:
      return op.results()[0].type().element.bits() == 16 ? Accuracy::tensor : Accuracy::exact;
    default:
      return declared;
  }
}

void addError(std::vector<Complex128>& values, double relative, Accuracy scale, Random& random) {
  double least = scale == Accuracy::one ? 1 : 0;
  for (const Complex128 x : values) {
    if (scale == Accuracy::tensor && std::isfinite(std::abs(x))) least = std::max(least, std::abs(x));
  }
  // An approximation may err to one side throughout.
  const double upward = random.pick({0.0, 0.5, 0.5, 1.0});
  for (Complex128& x : values) {
    const double error = relative * std::max(std::abs(x), least);
    if (error == 0 || !std::isfinite(error)) continue;
    x += error * Complex128(random.chance(upward) ? 1 : -1, random.chance(0.5) ? 1 : -1);
  }
}

// Of the finite elements. A median, so that a few huge ones excuse nothing in the others.
double typicalSize(const Tensor& x) {
  if (!x.type().is(kInexact)) return 0;
  std::vector<double> sizes;
  for (const Complex128 element : toVector<Complex128>(x)) {
    if (element != 0.0 && std::isfinite(std::abs(element))) sizes.push_back(std::abs(element));
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

}  // namespace

Tensor approximated(ir::Op op, const Tensor& result, Random& random) {
  const ElementType type = result.type();
  if (op.operands().empty() || type.component().bits() <= 8) return result;
  std::vector<Complex128> values = toVector<Complex128>(result);
  const double units = type.bits() == 16 ? kUnitRoundoffsOfNarrowOp : kUnitRoundoffsOfOp;
  const double relative = std::ldexp(units, -type.precision());
  const Accuracy accuracy = factsOf(op).accuracy;
  // The formula of a complex atan2 puts a logarithm's cut where the angle is pi, so rounding decides its sign.
  const bool hasCut = type.is(kComplex) && accuracy == Accuracy::angle;
  const auto eitherSign = [&](double x) { return random.chance(0.5) ? x : -x; };
  for (Complex128& x : values) {
    if (x.real() == 0 || (hasCut && std::numbers::pi - std::abs(x.real()) < relative)) x.real(eitherSign(x.real()));
    if (x.imag() == 0) x.imag(eitherSign(0));
  }
  if (const Accuracy scale = scaleOf(op, accuracy); scale != Accuracy::exact) addError(values, relative, scale, random);
  return fromVector(type, result.shape(), values);
}

Tensor approximatedOperand(ir::Op op, std::span<const Tensor* const> operands, Random& random) {
  if (!factsOf(op).is(Fact::scalesToLevels) || operands.empty() || !operands[0]->type().is(kReal)) return {};
  const double most = std::ldexp(kUnitRoundoffsOfOp, -dtype::f32.precision());
  std::vector<double> values = toVector<double>(*operands[0]);
  for (double& x : values) {
    if (x != 0 && std::isfinite(x)) x += most * std::max(std::abs(x), 1.0) * random.pick({1, -1});
  }
  return fromVector(operands[0]->type(), operands[0]->shape(), values);
}

Roundings roundingsOfEngine(const Tensor& want, const Tensor& got, const Tensors& inputs) {
  if (!got.type().is(kInexact)) return {};
  const double unit = std::ldexp(1.0, -std::max(got.type().precision(), dtype::f32.precision()));
  // What is left of a cancellation is no more exact than the numbers that cancelled.
  double cancelled = 0;
  for (const Tensor& input : inputs) cancelled = std::max(cancelled, std::min(1.0, typicalSize(input)));
  const double typical = typicalSize(want);
  std::vector<Complex128> moved = toVector<Complex128>(got);
  for (Complex128& x : moved) {
    if (std::isfinite(std::abs(x))) x += unit * (kUnitRoundoffs * std::max(std::abs(x), typical) + cancelled);
  }
  return {.jittered = {fromVector(dtype::c128, got.shape(), moved)}};
}

}  // namespace assay
