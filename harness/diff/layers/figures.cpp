#include "harness/diff/layers/figures.h"

#include <algorithm>
#include <cmath>

namespace assay::layers {

void Noise::add(double want, double error) {
  if (!std::isfinite(want)) return;
  signal += want * want;
  noise += std::isnan(error) ? HUGE_VAL : error * error;
}

double Noise::sqnr() const { return signal + noise == 0 ? NAN : 10 * std::log10(signal / noise); }

void RangeUse::add(const Estimate& values, const Tensor& radius, ElementType type) {
  const Interval range = rangeOf(type);
  const double step = stepOf(type) * (1 + kFloatError);
  const Floats reals(values.value);
  const Floats ours(radius);
  const Floats theirs(values.radius);
  const int64_t before = saturated;
  for (size_t at = 0; at < reals.size(); ++at) {
    const double x = reals[at];
    if (!std::isfinite(x)) continue;
    const double excess = std::abs(x - std::clamp(x, range.low, range.high));
    const bool saturates = excess > step + ours[at] + theirs[at];
    saturated += saturates ? 1 : 0;
    clipping.add(x, saturates ? excess : 0);
    seen = {std::min(seen.low, x), std::max(seen.high, x)};
  }
  elements += static_cast<int64_t>(reals.size());
  saturatedSamples += saturated > before ? 1 : 0;
  ++samples;
}

void ResultTally::add(const Tensor& got, const Tensor& want) {
  const Floats ours(got);
  const Floats theirs(want);
  for (size_t at = 0; at < theirs.size(); ++at) noise.add(theirs[at], double{ours[at]} - theirs[at]);
  if (want.rank() == 0 || want.size() == 0) return;
  // A result of integers holds the classes themselves.
  const bool holdsScores = want.type().is(kReal | kQuantized);
  const auto length = static_cast<size_t>(holdsScores ? want.dim(-1) : 1);
  for (size_t start = 0; start < theirs.size() && (length > 1 || !holdsScores); start += length) {
    const auto greatest = [&](const Floats& values) {
      size_t best = start;
      for (size_t at = start; at < start + length; ++at) best = values[at] > values[best] ? at : best;
      return best;
    };
    ++rows;
    agreeing += (holdsScores ? greatest(ours) == greatest(theirs) : ours[start] == theirs[start]) ? 1 : 0;
  }
}

}  // namespace assay::layers
