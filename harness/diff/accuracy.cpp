#include "harness/diff/accuracy.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <llvm/ADT/StringRef.h>
#include <re2/re2.h>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr double kUnitRoundoffs = 32;
// Of one op. Engines compute 16-bit floats in f32, and lose only what a few roundings of those cost.
constexpr double kUnitRoundoffsOfOp = 16;
constexpr double kUnitRoundoffsOfNarrowOp = 3;

// What the error of an op is in proportion to.
enum class Scale : uint8_t {
  none,     // it is correctly rounded
  element,  // each element
  one,      // the same, but at least 1: its formula subtracts terms of that size
  tensor,   // the largest element, since each depends on all
};

// By the op's name in any dialect, in lower case and without underscores.
Scale scaleOf(ir::Op op) {
  static const RE2 kOne(
      "(log|sparse)?softmaxcross.*|logsoftmax|softplus|[gs]?elu|(l|di|poly|i)gamma.*|zeta|betainc|spence|expint|"
      "bessel[jy].|.*logsumexp|logmatrix.*|.*batchnorm.*|.*lstm|.*rnn|fused.*|unaryops.*");
  static const RE2 kTensor(
      ".*fft.*|.*solve|matrix(inverse|determinant)|cholesky|lu|qr|.*svd|.*eig.*|resize(area|bi).*");
  static const RE2 kElement(
      "a?(sin|cos|tan)h?(grad)?|(co)?sine|sincos|atan2|angle|exp(2|m1|onential.*)?|x?log(2|10|1p|plusone|y|1py|istic)?|"
      "f?pow(er|f|i)?|r?sqrt(grad)?|cbrt|erf.*|ndtri|bessel.*|dawsn|fresnel.*|(sigmoid|softplus|softsign)(grad)?|"
      "(sparse)?softmax|hardswish|(real|x)?div(ide|f|nonan|y)?|inv|reciprocal|.*mean|(avg|average)pool.*|lrn.*|"
      ".*norm(alization)?|complexabs");
  std::string name = llvm::StringRef(op.name()).rsplit('.').second.lower();
  std::erase(name, '_');
  if (name.starts_with("broadcast")) name.erase(0, std::string_view("broadcast").size());
  if (RE2::FullMatch(name, kOne)) return Scale::one;
  if (RE2::FullMatch(name, kTensor)) return Scale::tensor;
  // TensorFlow's kernels keep the partial sums and products of these in 16 bits.
  static const RE2 kLongSum("(depthwise)?conv[23]d.*|(batch)?matmul.*|einsum|sum|prod|.*segment(sum|prod)");
  if (op.dialect() == "tf" && op.results()[0].type().element.bits() == 16 && RE2::FullMatch(name, kLongSum))
    return Scale::tensor;
  const bool takesModulus = (name == "abs" || name == "sign") && op.operands()[0].type().element.is(kComplex);
  return takesModulus || RE2::FullMatch(name, kElement) ? Scale::element : Scale::none;
}

void addError(std::vector<Complex128>& values, double relative, Scale scale, Random& random) {
  double least = scale == Scale::one ? 1 : 0;
  for (const Complex128 x : values) {
    if (scale == Scale::tensor && std::isfinite(std::abs(x))) least = std::max(least, std::abs(x));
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
  // The formula of a complex atan2 puts a logarithm's cut where the angle is pi, so rounding decides its sign.
  const bool hasCut = type.is(kComplex) && op.name().ends_with("atan2");
  const auto eitherSign = [&](double x) { return random.chance(0.5) ? x : -x; };
  for (Complex128& x : values) {
    if (x.real() == 0 || (hasCut && std::numbers::pi - std::abs(x.real()) < relative)) x.real(eitherSign(x.real()));
    if (x.imag() == 0) x.imag(eitherSign(0));
  }
  if (const Scale scale = scaleOf(op); scale != Scale::none) addError(values, relative, scale, random);
  return fromVector(type, result.shape(), values);
}

Tensor approximatedOperand(ir::Op op, std::span<const Tensor* const> operands, Random& random) {
  static const RE2 kScaling(R"(tf\.(FakeQuant|Quantize|Fresnel).*)");
  if (!RE2::FullMatch(op.name(), kScaling) || operands.empty() || !operands[0]->type().is(kReal)) return {};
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
