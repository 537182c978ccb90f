#include "checkers/tensors.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int64_t kHeatRows = 24;
constexpr int64_t kHeatColumns = 48;

// 0 for the same number and for two NaNs; infinite where only one side is finite.
double distance(double got, double want) {
  if (got == want || (std::isnan(got) && std::isnan(want))) return 0;
  return std::isfinite(got) && std::isfinite(want) ? std::abs(got - want) : kInfinity;
}

bool isOtherZero(double got, double want) { return got == 0 && want == 0 && std::signbit(got) != std::signbit(want); }

// The absolute error of an element that does not match.
std::optional<double> inexactError(Complex128 got, Complex128 want, const Tolerance& tolerance) {
  const double error = std::hypot(distance(got.real(), want.real()), distance(got.imag(), want.imag()));
  const auto finite = [](double part) { return std::isfinite(part) ? part : 0; };
  const double allowed = tolerance.atol + tolerance.rtol * std::hypot(finite(want.real()), finite(want.imag()));
  const bool signDiffers =
      tolerance.signedZeros && (isOtherZero(got.real(), want.real()) || isOtherZero(got.imag(), want.imag()));
  return error <= allowed && std::isfinite(error) && !signDiffers ? std::nullopt : std::optional(error);
}

double stepsAllowed(const Tensor& want, int64_t at, const Tolerance& tolerance) {
  if (!want.type().is(kQuantized | kQint)) return 0;
  if (tolerance.steps) return *tolerance.steps;
  int64_t zeroPoint = 0;
  if (want.type().is(kQuantized)) {
    const Quantization& levels = want.type().quantization();
    zeroPoint = levels.zeroPoints.at(levels.axis ? math::indexAt(at, want.shape()).at(*levels.axis) : 0);
  }
  return tolerance.atol + tolerance.rtol * std::abs(elementAt<double>(want, at) - static_cast<double>(zeroPoint));
}

std::optional<double> elementError(const Tensor& got, const Tensor& want, int64_t at, const Tolerance& tolerance) {
  const ElementType type = got.type();
  if (type.is(kInexact))
    return inexactError(elementAt<Complex128>(got, at), elementAt<Complex128>(want, at), tolerance);
  if (type.storage() == Storage::string) {
    return got.elements<std::string>()[at] == want.elements<std::string>()[at] ? std::nullopt
                                                                               : std::optional(kInfinity);
  }
  const auto exact = [&](const Tensor& tensor) -> __int128 {
    if (type.storage() == Storage::u64) return elementAt<uint64_t>(tensor, at);
    return elementAt<int64_t>(tensor, at);
  };
  const double error = std::abs(static_cast<double>(exact(got) - exact(want)));
  return error == 0 || error <= stepsAllowed(want, at, tolerance) ? std::nullopt : std::optional(error);
}

// The place of a finite float among the values of its type, counted from zero.
__int128 ordinal(double value, ElementType type) {
  uint64_t bits = 0;
  convertElements(dtype::f64, &value, type, &bits, 1);
  if (!std::signbit(value)) return bits;
  return -static_cast<__int128>(bits & ~(uint64_t{1} << (type.bits() - 1)));
}

double ulpDistance(double got, double want, ElementType type) {
  if (!std::isfinite(got) || !std::isfinite(want)) return distance(got, want);
  return std::abs(static_cast<double>(ordinal(got, type) - ordinal(want, type)));
}

ElementDifference differenceAt(const Tensor& got, const Tensor& want, int64_t at, double error) {
  ElementDifference difference{
      math::indexAt(at, got.shape()), elementText(got, at), elementText(want, at), error, error, error};
  if (!got.type().isPlain()) return difference;
  const auto g = elementAt<Complex128>(got, at);
  const auto w = elementAt<Complex128>(want, at);
  if (error != 0 && std::isfinite(error)) difference.relative = error / std::abs(w);
  if (got.type().is(kInexact)) {
    const ElementType part = got.type().component();
    difference.isOfFloats = true;
    difference.ulps = std::max(ulpDistance(g.real(), w.real(), part), ulpDistance(g.imag(), w.imag(), part));
  }
  return difference;
}

std::string rounded(double number) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.3g", number);
  return digits.data();
}

std::string differenceText(const ElementDifference& difference) {
  std::string text = concat(difference.index, ": got ", difference.got, ", want ", difference.want);
  if (!std::isfinite(difference.absolute) || !difference.isOfFloats) return text;
  return concat(text, " (absolute error ", rounded(difference.absolute), ", relative ", rounded(difference.relative),
                ", ", difference.ulps, " ULP)");
}

// Those that are open in `got`, or the others.
std::optional<Mismatch> compareElements(const Tensor& got, const Tensor& want, const Tolerance& tolerance, bool open) {
  if (got.size() == 0 || (got.type().isPlain() && std::memcmp(got.data(), want.data(), got.byteSize()) == 0)) return {};
  const int64_t columns = got.rank() == 0 ? 1 : got.dim(-1);
  const int64_t rows = got.size() / columns;
  const int64_t heatRows = std::min(rows, kHeatRows);
  const int64_t heatColumns = std::min(columns, kHeatColumns);
  Mismatch mismatch{.isExcused = open,
                    .total = got.size(),
                    .heat = std::vector(heatRows, std::vector<double>(heatColumns)),
                    .shape = got.shape()};
  int64_t worstAt = 0;
  double worstError = -1;
  for (int64_t at = 0; at < got.size(); ++at) {
    if (isOpen(got.markAt(at)) != open) continue;
    const std::optional<double> error = elementError(got, want, at, tolerance);
    if (!error) continue;
    if (mismatch.differing++ == 0) mismatch.first = differenceAt(got, want, at, *error);
    if (*error > worstError) std::tie(worstAt, worstError) = std::pair(at, *error);
    double& cell = mismatch.heat[at / columns * heatRows / rows][at % columns * heatColumns / columns];
    cell = std::max({cell, *error, std::numeric_limits<double>::min()});
  }
  if (mismatch.differing == 0) return {};
  mismatch.worst = differenceAt(got, want, worstAt, worstError);
  mismatch.summary = concat(mismatch.differing, " of ", counted(mismatch.total, "element"), " of ", got,
                            mismatch.differing == 1 ? " differs" : " differ");
  return mismatch;
}

const Tensors& membersOf(const Tensor& tuple) { return tuple.object<Tuple>("a tuple").members; }

}  // namespace

std::string Mismatch::text() const {
  if (differing == 0) return summary + "\n";
  return concat(summary, "\n  first at ", differenceText(first), "\n  worst at ", differenceText(worst), "\n");
}

std::optional<Mismatch> compareTensors(const Tensor& got, const Tensor& want, const Tolerance& tolerance) {
  const Tensor expected = adoptElementType(want, got.type());
  const bool isTuple = got.type() == dtype::tuple;
  if (got.type() != expected.type() || got.shape() != expected.shape() ||
      (isTuple && membersOf(got).size() != membersOf(expected).size())) {
    return Mismatch{.summary = concat("got ", describe(got), ", want ", describe(want)),
                    .isExcused = got.worstMark() == Mark::shapeless && got.type() == expected.type()};
  }
  if (!isTuple) {
    std::optional<Mismatch> mismatch = compareElements(got, expected, tolerance, false);
    return mismatch || !isOpen(got) ? mismatch : compareElements(got, expected, tolerance, true);
  }
  std::optional<Mismatch> excused;
  for (size_t i = 0; i < membersOf(got).size(); ++i) {
    std::optional<Mismatch> mismatch = compareTensors(membersOf(got)[i], membersOf(expected)[i], tolerance);
    if (!mismatch) continue;
    mismatch->summary = concat("member ", i, ": ", mismatch->summary);
    mismatch->isExcused = mismatch->isExcused || (isOpen(got) && mismatch->differing > 0);
    if (!mismatch->isExcused) return mismatch;
    if (!excused) excused = std::move(mismatch);
  }
  return excused;
}

bool holdsUnspecified(const Tensor& value) {
  return isOpen(value) || (value.type() == dtype::tuple && std::ranges::any_of(membersOf(value), holdsUnspecified));
}

}  // namespace assay
