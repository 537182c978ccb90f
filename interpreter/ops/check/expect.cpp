#include "interpreter/ops/check/expect.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interpreter/math/axes.h"
#include "interpreter/math/identical.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"

namespace assay::check {
namespace {

// Real and imaginary parts side by side.
Tensor partsOf(const Tensor& x) {
  if (!x.type().is(kComplex)) return x;
  return fromElements(x.type().component(), {x.size(), 2}, x.type().component(), x.data(), 2 * x.size());
}

// Equal encodings of the same sign are in the order of their numbers, so this counts the floats from zero.
uint64_t stepsFromZero(const Tensor& parts, int64_t position, bool isNegative) {
  const ElementType type = parts.type();
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const std::byte*>(parts.data()) + position * type.bytes(), type.bytes());
  return isNegative ? bits & ((uint64_t{1} << (type.bits() - 1)) - 1) : bits;
}

void verifyComparable(const Tensor& got, const Tensor& want) {
  verify(got.type().is(kBoolean | kNumeric | kQuantized), "cannot compare values of type ", got);
  math::verifySameType(got, want);
  if (got.shape() == want.shape()) return;
  Error error(ErrorKind::check, concat("got ", got, ", want ", want));
  error.isOptional = got.worstMark() == Mark::shapeless || want.worstMark() == Mark::shapeless;
  throw error;
}

template <class Predicate>
void expectEach(const Context& context, const Tensor& got, const Tensor& want, Predicate holds,
                const std::string& rule) {
  struct Misses {
    int64_t first = 0;
    int64_t count = 0;
  };
  Misses certain;
  Misses open;
  for (int64_t i = got.size() - 1; i >= 0; --i) {
    if (holds(i)) continue;
    Misses& misses = isOpen(got.markAt(i)) || isOpen(want.markAt(i)) ? open : certain;
    misses = {i, misses.count + 1};
  }
  const auto [first, count] = certain.count > 0 ? certain : open;
  if (count == 0) return;
  const std::string message =
      concat("element ", math::indexAt(first, got.shape()), " is ", elementText(got, first), ", want ",
             elementText(want, first), rule, " (", count, " of ", counted(got.size(), "element"), " failed)");
  auto* listener = dynamic_cast<Listener*>(context.options().observer);
  Error error(ErrorKind::check, message);
  error.isOptional = certain.count == 0;
  if (!error.isOptional || listener == nullptr) throw error;
  listener->onOpenCheck(std::move(error));
}

// `matches` is asked of floats and of each part of complex numbers, unless both are NaN.
template <class Predicate>
void expectMatching(const Context& context, const Tensor& got, const Tensor& want, Predicate matches,
                    const std::string& rule) {
  verifyComparable(got, want);
  if (!got.type().is(kInexact))
    return expectEach(context, got, want, [&](int64_t i) { return math::areIdentical(got, i, want, i); }, "");
  const std::vector<double> x = toVector<double>(partsOf(got));
  const std::vector<double> y = toVector<double>(partsOf(want));
  const auto near = [&](int64_t i) { return matches(x[i], y[i]) || (std::isnan(x[i]) && std::isnan(y[i])); };
  const auto holds = [&](int64_t i) { return got.type().is(kComplex) ? near(2 * i) && near(2 * i + 1) : near(i); };
  expectEach(context, got, want, holds, rule);
}

}  // namespace

void expectEqual(const Context& context, const Tensor& got, const Tensor& want) {
  expectAlmostEqual(context, got, want, 0);
}

void expectSame(const Context& context, const Tensor& got, const Tensor& want) {
  expectMatching(
      context, got, want, [](double a, double b) { return a == b && std::signbit(a) == std::signbit(b); }, "");
}

void expectAlmostEqual(const Context& context, const Tensor& got, const Tensor& want, double tolerance,
                       double relative) {
  const auto matches = [&](double a, double b) {
    return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) <= tolerance + relative * std::abs(b) : a == b;
  };
  const std::string share = relative == 0 ? "" : concat(" and a relative ", relative);
  expectMatching(context, got, want, matches,
                 tolerance == 0 && relative == 0 ? "" : concat(" within ", tolerance, share));
}

void expectClose(const Context& context, const Tensor& got, const Tensor& want, uint64_t leastUlps, uint64_t mostUlps) {
  verify(got.type().is(kInexact), "counts ULPs between floats or complex numbers, not in ", got);
  verifyComparable(got, want);
  const Tensor gotParts = partsOf(got);
  const Tensor wantParts = partsOf(want);
  const std::vector<double> x = toVector<double>(gotParts);
  const std::vector<double> y = toVector<double>(wantParts);
  const auto distance = [&](int64_t i) -> uint64_t {
    if (x[i] == y[i] || (std::isnan(x[i]) && std::isnan(y[i]))) return 0;
    if (!std::isfinite(x[i]) || !std::isfinite(y[i])) return UINT64_MAX;
    const uint64_t a = stepsFromZero(gotParts, i, std::signbit(x[i]));
    const uint64_t b = stepsFromZero(wantParts, i, std::signbit(y[i]));
    return std::signbit(x[i]) == std::signbit(y[i]) ? std::max(a, b) - std::min(a, b) : a + b;
  };
  const auto holds = [&](int64_t i) {
    const uint64_t ulps = got.type().is(kComplex) ? std::max(distance(2 * i), distance(2 * i + 1)) : distance(i);
    return ulps >= leastUlps && ulps <= mostUlps;
  };
  expectEach(
      context, got, want, holds,
      leastUlps == 0 ? concat(" within ", mostUlps, " ULP") : concat(" at ", leastUlps, " to ", mostUlps, " ULP"));
}

}  // namespace assay::check
