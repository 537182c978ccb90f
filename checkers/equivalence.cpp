#include "checkers/equivalence.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interpreter/math/axes.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

constexpr double kWideFactor = 8;
constexpr double kJitterFactor = 2;
constexpr double kUnitRoundoffs = 4;
constexpr double kQuantizationSteps = 2;
// Past this share of a value, an error that rounding explains would hide a real one.
constexpr double kLargestRounding = 1.0 / 16;

using Numbers = std::vector<Complex128>;

bool isFinite(Complex128 x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); }

bool isSame(double a, double b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }
bool isSame(Complex128 a, Complex128 b) { return isSame(a.real(), b.real()) && isSame(a.imag(), b.imag()); }

Tensor realValues(const Tensor& x) { return x.type().is(kQuantized) ? math::dequantize(x) : x; }

double stepOf(ElementType type) { return type.is(kQuantized) ? std::ranges::max(type.quantization().scales) : 0; }

bool sameElement(const Tensor& a, const Tensor& b, int64_t at) {
  if (a.type().is(kString)) return a.elements<std::string>()[at] == b.elements<std::string>()[at];
  return elementAt<int64_t>(a, at) == elementAt<int64_t>(b, at);
}

Tensors alternatives(const Roundings& roundings) {
  Tensors all = roundings.jittered;
  if (roundings.wide) all.push_back(roundings.wide);
  return all;
}

bool shapeMoves(const Tensor& x, const Roundings& roundings) {
  return std::ranges::any_of(alternatives(roundings), [&](const Tensor& other) { return other.shape() != x.shape(); });
}

// Keeps the first of the elements that agree least.
class Tally {
 public:
  void add(int64_t at, Agreement agreement, double allowed = 0) {
    if (agreement > worst_.agreement) {
      worst_ = {.agreement = agreement, .allowed = allowed};
      at_ = at;
      count_ = 0;
    }
    count_ += agreement == worst_.agreement ? 1 : 0;
  }

  Judgement judgement(const Tensor& before, const Tensor& after) {
    if (worst_.agreement == Agreement::identical) return worst_;
    worst_.difference = {elementText(after, at_), elementText(before, at_), math::indexAt(at_, before.shape()), count_,
                         before.size()};
    return worst_;
  }

 private:
  Judgement worst_;
  int64_t at_ = 0;
  int64_t count_ = 0;
};

Judgement judgeExact(const Tensor& before, const Tensor& after, const Roundings& ofBefore, const Roundings& ofAfter) {
  const std::array<std::pair<const Tensor*, Tensors>, 2> sides{
      {{&before, alternatives(ofBefore)}, {&after, alternatives(ofAfter)}}};
  Tally tally;
  for (int64_t at = 0; at < before.size(); ++at) {
    if (sameElement(before, after, at)) continue;
    bool moves = false;
    for (const auto& [own, others] : sides) {
      for (const Tensor& other : others)
        moves = moves || other.shape() != own->shape() || !sameElement(*own, other, at);
    }
    tally.add(at, moves ? Agreement::unstable : Agreement::wrong);
  }
  return tally.judgement(before, after);
}

// How far rounding moves each element of one program's result.
struct Noise {
  Noise(const Tensor& result, const Roundings& roundings)
      : own(toVector<Complex128>(result)),
        wide(roundings.wide && roundings.wide.shape() == result.shape()
                 ? toVector<Complex128>(realValues(roundings.wide))
                 : own),
        jitter(own.size()) {
    for (const Tensor& jittered : roundings.jittered) {
      if (jittered.shape() != result.shape()) continue;
      const Numbers other = toVector<Complex128>(realValues(jittered));
      for (size_t i = 0; i < own.size(); ++i) {
        if (isSame(other[i], own[i])) continue;
        jitter[i] =
            isFinite(other[i]) && isFinite(own[i]) ? std::max(jitter[i], std::abs(other[i] - own[i])) : INFINITY;
      }
    }
    for (size_t i = 0; i < own.size(); ++i) rms = std::hypot(rms, error(i));
    rms /= std::sqrt(static_cast<double>(own.size()));
  }

  double error(size_t i) const { return isFinite(own[i]) && isFinite(wide[i]) ? std::abs(own[i] - wide[i]) : 0; }

  Numbers own;
  Numbers wide;
  std::vector<double> jitter;
  double rms = 0;
};

Judgement judgeInexact(const Tensor& before, const Tensor& after, const Roundings& ofBefore, const Roundings& ofAfter) {
  const Tensor realBefore = realValues(before);
  const Tensor realAfter = realValues(after);
  const Noise first(realBefore, ofBefore);
  const Noise second(realAfter, ofAfter);
  const double unit = std::ldexp(1.0, -realBefore.type().precision());
  const double tiny = realBefore.type().smallestNormal();
  const double steps = kQuantizationSteps * std::max(stepOf(before.type()), stepOf(after.type()));
  const bool quantizes = steps > 0 || ofBefore.quantizes || ofAfter.quantizes;

  Tally tally;
  for (size_t i = 0; i < first.own.size(); ++i) {
    const Complex128 was = first.own[i];
    const Complex128 is = second.own[i];
    if (isSame(was, is)) continue;
    if (was == is || !isFinite(was)) {
      tally.add(i, Agreement::special);
      continue;
    }
    const Complex128 wide = isFinite(first.wide[i]) ? first.wide[i] : was;
    const double least = kUnitRoundoffs * unit * std::abs(wide) + tiny;
    const double allowed = least + kWideFactor * std::max(first.error(i), first.rms) + kJitterFactor * first.jitter[i];
    const double allowedBoth = allowed + kJitterFactor * (second.error(i) + second.jitter[i]);
    const double scale = std::max(1.0, std::abs(wide));
    const double error = std::abs(is - wide);

    Agreement agreement = Agreement::wrong;
    if (!isFinite(is)) {
      if (std::isinf(first.jitter[i] + second.jitter[i])) agreement = Agreement::unstable;
      if (isFinite(second.wide[i]) && std::abs(second.wide[i] - wide) <= allowed) agreement = Agreement::special;
    } else if (quantizes && error > least && error <= std::max(allowedBoth, steps + least)) {
      agreement = Agreement::quantization;
    } else if (error <= allowedBoth) {
      const double largest = std::max(least, scale * (error <= allowed ? kLargestRounding : std::sqrt(unit)));
      agreement = std::min(error, std::abs(is - was)) <= largest ? Agreement::rounding : Agreement::unstable;
    }
    tally.add(i, agreement, allowed);
  }
  return tally.judgement(realBefore, realAfter);
}

}  // namespace

Judgement judgeResult(const Tensor& before, const Tensor& after, const Roundings& ofBefore, const Roundings& ofAfter) {
  const ElementType type = before.type();
  const bool areInexact = type.is(kInexact | kQuantized) && after.type().is(kInexact | kQuantized);
  const bool oneIsQuantized = type.is(kQuantized) || after.type().is(kQuantized);
  const bool typesAgree = type.storageType() == after.type().storageType() || (areInexact && oneIsQuantized);
  if (!typesAgree || before.shape() != after.shape()) {
    const bool moves = typesAgree && (shapeMoves(before, ofBefore) || shapeMoves(after, ofAfter));
    return {moves ? Agreement::unstable : Agreement::wrong, {concat(after), concat(before)}};
  }
  if (before.size() == 0 ||
      (type == after.type() && type.isPlain() && std::memcmp(before.data(), after.data(), before.byteSize()) == 0)) {
    return {};
  }
  return areInexact ? judgeInexact(before, after, ofBefore, ofAfter) : judgeExact(before, after, ofBefore, ofAfter);
}

}  // namespace assay
