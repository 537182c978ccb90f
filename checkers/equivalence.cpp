#include "checkers/equivalence.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interpreter/math/axes.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

constexpr double kWideFactor = 8;
constexpr double kJitterFactor = 2;
constexpr double kUnitRoundoffs = 4;
// What another formula for a function may lose, as by subtracting terms near 1.
constexpr double kUnitRoundoffsOfFormula = 64;
constexpr double kUnitRoundoffsOfInputs = 2;
constexpr double kQuantizationSteps = 2;
// Past this share of a value, an error that rounding explains would hide a real one.
constexpr double kLargestRounding = 1.0 / 16;
constexpr double kUnitOfSingle = 0x1p-24;
constexpr size_t kBefore = 0;
constexpr size_t kAfter = 1;

bool isFinite(Complex128 x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); }
double modulus(Complex128 x) { return x.imag() == 0 ? std::abs(x.real()) : std::abs(x); }

bool isSame(double a, double b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }
bool isSame(Complex128 a, Complex128 b) { return isSame(a.real(), b.real()) && isSame(a.imag(), b.imag()); }

// Both finite, both NaN or one infinity. No engine promises the parts of a complex number that is not finite.
bool areOfOneClass(Complex128 a, Complex128 b, ElementType type) {
  return isFinite(a) == isFinite(b) && (isFinite(a) || type.is(kComplex) || isSame(a, b));
}

Tensor realValues(const Tensor& x) {
  if (!x.type().is(kQuantized)) return x;
  Tensor real = math::dequantize(x);
  copyMarks(x, real);
  return real;
}

double stepOf(ElementType type) { return type.is(kQuantized) ? std::ranges::max(type.quantization().scales) : 0; }

bool sameElement(const Tensor& a, const Tensor& b, int64_t at) {
  if (a.type().storage() == Storage::string) return a.elements<std::string>()[at] == b.elements<std::string>()[at];
  return elementAt<int64_t>(a, at) == elementAt<int64_t>(b, at);
}

bool sameBytes(const Tensor& a, const Tensor& b, int64_t first, int64_t count) {
  const auto at = [&](const Tensor& x) { return static_cast<const std::byte*>(x.data()) + first * x.type().bytes(); };
  return a.type() == b.type() && a.type().isPlain() && std::memcmp(at(a), at(b), count * a.type().bytes()) == 0;
}

// A shape that is left open takes the values with it, but does not make them poison.
bool promisesLess(Mark after, Mark before) {
  return isOpen(after) && (!isOpen(before) || (after == Mark::poison && before == Mark::free));
}

}  // namespace

ResultJudge::ResultJudge(const Tensor& before, const Tensor& after, const Room& room)
    : values_{realValues(before), realValues(after)}, room_(room) {
  const ElementType type = values_[kBefore].type();
  steps_ = kQuantizationSteps * std::max(stepOf(before.type()), stepOf(after.type()));
  if (type.is(kInexact)) {
    unit_ = std::ldexp(1.0, -type.precision());
    tiny_ = type.smallestNormal();
  }
  const bool areReal = steps_ > 0 && type.is(kReal) && values_[kAfter].type().is(kReal);
  const bool typesAgree = areReal || type.storageType() == values_[kAfter].type().storageType();
  if (!typesAgree || before.shape() != after.shape()) {
    values_ = {before, after};
    suspects_.push_back({.gap = typesAgree ? Gap::shape : Gap::type});
    if (typesAgree && before.worstMark() == Mark::shapeless) suspects_[0].ceiling = Agreement::open;
    agreements_.resize(1);
  } else if (before.size() > 0 && (isOpen(after) || !sameBytes(values_[kBefore], values_[kAfter], 0, before.size()))) {
    findSuspects();
  }
  regrade();
}

void ResultJudge::findSuspects() {
  const Tensor& before = values_[kBefore];
  std::optional<double> typical;
  for (int64_t at = 0; at < before.size(); ++at) {
    std::optional<Suspect> suspect = suspectAt(at);
    if (!suspect) continue;
    if (room_.engine && !typical) typicalSize_ = *(typical = typicalSize(before));
    if (isOpen(before.markAt(at)) && suspect->gap != Gap::promise) suspect->ceiling = Agreement::open;
    agreements_.resize(before.size());
    agreements_[at] = grade(*suspect);
    if (agreements_[at] > Agreement::quantization) suspects_.push_back(*suspect);
  }
}

std::optional<ResultJudge::Suspect> ResultJudge::suspectAt(int64_t at) const {
  const auto& [before, after] = values_;
  if (promisesLess(after.markAt(at), before.markAt(at))) return Suspect{at, Gap::promise};
  if (sameBytes(before, after, at, 1)) return std::nullopt;
  if (!before.type().is(kInexact))
    return sameElement(before, after, at) ? std::nullopt : std::optional(Suspect{at, Gap::exact});
  const auto was = elementAt<Complex128>(before, at);
  const auto is = elementAt<Complex128>(after, at);
  if (isSame(was, is)) return std::nullopt;
  if (!areOfOneClass(was, is, before.type())) return Suspect{at, Gap::finiteness};
  if (!isFinite(was)) return std::nullopt;
  if (was == is) return Suspect{at, Gap::zeroSign};
  return Suspect{.at = at, .isQuantized = steps_ > 0, .distance = modulus(is - was), .size = modulus(was)};
}

double ResultJudge::movement(const Suspect& suspect, Party party, Variation variation, const Tensor& value) const {
  const Tensor& own = values_[static_cast<size_t>(party)];
  if (suspect.gap == Gap::type || suspect.gap == Gap::promise) return 0;
  if (value.shape() != own.shape()) return suspect.gap == Gap::distance ? 0 : 1;
  if (suspect.gap == Gap::shape) return 0;
  if (suspect.gap == Gap::exact) return sameElement(own, value, suspect.at) ? 0 : 1;
  const auto from = elementAt<Complex128>(own, suspect.at);
  const auto to = elementAt<Complex128>(value, suspect.at);
  if (suspect.gap == Gap::zeroSign) return isSame(from, to) ? 0 : 1;
  if (suspect.gap == Gap::distance)
    return isFinite(to) ? modulus(to - from) : variation == Variation::wide ? 0 : INFINITY;
  const auto other = elementAt<Complex128>(values_[party == Party::before ? kAfter : kBefore], suspect.at);
  // An engine may keep narrow floats in f32 from one op to the next, and so give the number that the wide run does.
  if (variation == Variation::wide && room_.engine && room_.engine->leastPrecision < dtype::f32.precision())
    return isFinite(to) && modulus(other - to) <= mostLooseRoom({.size = modulus(to)}) ? 1 : 0;
  // Otherwise that wider floats would not overflow is no excuse, nor is AFTER's own rounding for a number that it
  // loses.
  const bool losesNumber = party == Party::after && variation == Variation::jittered && isFinite(other);
  return variation != Variation::wide && !losesNumber && areOfOneClass(to, other, own.type()) ? 1 : 0;
}

void ResultJudge::note(Party party, Variation variation, const Tensor& value) {
  if (!value || suspects_.empty()) return;
  const Tensor real = realValues(value);
  const auto index = static_cast<size_t>(party);
  // A wrong layer makes every element of a large result a suspect.
  const Tensor& own = values_[index];
  const bool areFloats = own.type() == dtype::f32 && real.type() == dtype::f32 && own.shape() == real.shape();
  const std::span<const float> from = areFloats ? own.elements<float>() : std::span<const float>();
  const std::span<const float> to = areFloats ? real.elements<float>() : std::span<const float>();
  bool changes = false;
  for (Suspect& suspect : suspects_) {
    // What an op is free to do needs no further defence, whichever program does it.
    double& furthest = variation == Variation::wide       ? suspect.error[index]
                       : variation == Variation::loose    ? suspect.loose
                       : variation == Variation::licensed ? suspect.jitter[kBefore]
                                                          : suspect.jitter[index];
    const bool isPlain = areFloats && suspect.gap == Gap::distance && std::isfinite(to[suspect.at]);
    const double moved =
        isPlain ? std::abs(double{to[suspect.at]} - from[suspect.at]) : movement(suspect, party, variation, real);
    const bool isLicensed = variation == Variation::licensed && moved > 0;
    if (!(moved > furthest) && !isLicensed) continue;
    furthest = std::max(furthest, moved);
    suspect.isLicensed = suspect.isLicensed || isLicensed;
    agreements_[suspect.at] = grade(suspect);
    changes = changes || isExplained(suspect);
  }
  if (changes) std::erase_if(suspects_, [&](const Suspect& suspect) { return isExplained(suspect); });
}

void ResultJudge::noteQuantized(const Test& depends) {
  for (Suspect& suspect : suspects_) suspect.isQuantized = suspect.isQuantized || depends(suspect.at);
  regrade();
}

void ResultJudge::lower(Agreement agreement, const Test& depends, bool rangeOnly) {
  for (Suspect& suspect : suspects_) {
    const bool stays = suspect.gap == Gap::distance
                           ? suspect.distance > fullRoom(suspect)
                           : suspect.gap == Gap::exact && suspect.error[kBefore] + suspect.error[kAfter] == 0;
    if (suspect.gap != Gap::type && !(rangeOnly && stays) && depends(suspect.at))
      suspect.ceiling = std::min(suspect.ceiling, agreement);
  }
  regrade();
}

double ResultJudge::leastRoom(const Suspect& suspect) const {
  return std::max(kUnitRoundoffs * unit_ * suspect.size + tiny_, room_.atol + room_.rtol * suspect.size);
}

double ResultJudge::ownRoom(const Suspect& suspect) const {
  const double error = suspect.error[kBefore];
  const double jitter = suspect.jitter[kBefore];
  const double own = leastRoom(suspect) + kWideFactor * error + kJitterFactor * jitter;
  if (!room_.engine) return own;
  // BEFORE's noise stands in for the engine's, which may also round more often.
  const double sizes = kUnitRoundoffsOfFormula * std::max(suspect.size, std::min(1.0, typicalSize_)) +
                       kUnitRoundoffsOfInputs * std::min(1.0, room_.engine->inputSize);
  return own + kJitterFactor * (error + jitter) + std::min(unit_, kUnitOfSingle) * sizes;
}

double ResultJudge::fullRoom(const Suspect& suspect) const {
  return ownRoom(suspect) + kJitterFactor * (suspect.error[kAfter] + suspect.jitter[kAfter]);
}

double ResultJudge::mostLooseRoom(const Suspect& suspect) const {
  const double halfOfTheBits = std::sqrt(std::ldexp(1.0, -room_.engine->leastPrecision)) * std::max(1.0, suspect.size);
  // What rounding alone moves that far is sensitive, tie or no tie.
  return suspect.error[kBefore] + suspect.jitter[kBefore] > halfOfTheBits ? INFINITY : halfOfTheBits;
}

Agreement ResultJudge::gradeDistance(const Suspect& suspect) const {
  const double distance = suspect.distance;
  if (distance <= leastRoom(suspect)) return Agreement::rounding;
  if (suspect.isQuantized && distance <= std::max(fullRoom(suspect), steps_ + leastRoom(suspect)))
    return Agreement::quantization;
  const double scale = std::max(1.0, suspect.size);
  const Agreement explained = distance <= kLargestRounding * scale ? Agreement::rounding : Agreement::unstable;
  if (distance <= ownRoom(suspect)) return explained;

  const bool isIllConditioned = distance <= ownRoom(suspect) + kJitterFactor * suspect.loose;
  if (room_.engine) {
    if (isIllConditioned && distance <= mostLooseRoom(suspect)) return explained;
    // A few runs do not bound an element that is noise through and through, and an engine has no wide run to tell.
    const bool isAllNoise =
        std::isinf(mostLooseRoom(suspect)) && suspect.error[kBefore] + suspect.jitter[kBefore] >= suspect.size;
    return isAllNoise && !suspect.isQuantized ? Agreement::unstable : Agreement::wrong;
  }
  if (distance > fullRoom(suspect)) return Agreement::wrong;
  // Only AFTER's own rounding explains it. That may lose a few bits, or as many as the input itself puts in doubt.
  const double halfOfTheBits = std::sqrt(unit_);
  const double fewBits = halfOfTheBits * suspect.size + kUnitRoundoffsOfFormula * std::min(unit_, kUnitOfSingle);
  if (distance <= fewBits || isIllConditioned) return explained;
  return distance <= halfOfTheBits * scale ? Agreement::unstable : Agreement::wrong;
}

Agreement ResultJudge::grade(const Suspect& suspect) const {
  const auto moves = [&](size_t party) { return suspect.error[party] + suspect.jitter[party] > 0; };
  Agreement agreement = Agreement::wrong;
  if (suspect.gap == Gap::distance) {
    agreement = gradeDistance(suspect);
  } else if (suspect.gap == Gap::zeroSign) {
    const bool matters = room_.signedZeros && steps_ == 0 && !suspect.isQuantized && !moves(kBefore) && !moves(kAfter);
    agreement = matters ? Agreement::special : Agreement::rounding;
  } else if (moves(kBefore) || (moves(kAfter) && (suspect.loose > 0 || suspect.isQuantized))) {
    if (suspect.gap != Gap::exact || !room_.exactIntegers || suspect.isLicensed) agreement = Agreement::unstable;
  }
  return std::min(agreement, suspect.ceiling);
}

void ResultJudge::regrade() {
  std::erase_if(suspects_, [&](const Suspect& suspect) {
    agreements_[suspect.at] = grade(suspect);
    return isExplained(suspect);
  });
}

bool ResultJudge::has(Agreement agreement) const {
  return std::ranges::any_of(suspects_, [&](const Suspect& suspect) { return agreements_[suspect.at] == agreement; });
}

bool ResultJudge::wantsLoose() const {
  return std::ranges::any_of(suspects_, [&](const Suspect& suspect) {
    if (agreements_[suspect.at] < Agreement::unstable) return false;
    if (suspect.gap != Gap::distance) return suspect.error[kAfter] + suspect.jitter[kAfter] > 0;
    const double most = room_.engine ? mostLooseRoom(suspect) : fullRoom(suspect);
    return suspect.distance > ownRoom(suspect) && suspect.distance <= most;
  });
}

Judgement ResultJudge::judgement() const {
  if (agreements_.empty()) return {};
  const auto worst = std::ranges::max_element(agreements_);
  const int64_t at = worst - agreements_.begin();
  const auto suspect = std::ranges::find(suspects_, at, &Suspect::at);
  const auto& [before, after] = values_;
  if (suspect == suspects_.end()) return {*worst};
  if (suspect->gap == Gap::promise) return {*worst, FindingKind::unspecifiedValue};
  if (suspect->gap == Gap::shape || suspect->gap == Gap::type) {
    return {*worst, before.shape() != after.shape() ? FindingKind::wrongShape : FindingKind::wrongValue,
            Difference{concat(after), concat(before)}};
  }
  return {*worst, FindingKind::wrongValue,
          Difference{elementText(after, at), elementText(before, at), math::indexAt(at, before.shape()),
                     std::ranges::count(agreements_, *worst), before.size()},
          suspect->gap == Gap::distance ? ownRoom(*suspect) : 0};
}

double typicalSize(const Tensor& x) {
  if (!x.type().is(kInexact)) return 0;
  std::vector<double> sizes;
  for (const Complex128 element : toVector<Complex128>(x)) {
    if (element != 0.0 && isFinite(element)) sizes.push_back(modulus(element));
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

}  // namespace assay
