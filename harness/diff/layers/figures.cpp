#include "harness/diff/layers/figures.h"

#include <algorithm>
#include <cmath>

namespace assay::layers {

void Noise::add(const Noise& other) {
  signal += other.signal;
  noise += other.noise;
}

double Noise::sqnr() const { return signal + noise == 0 ? NAN : 10 * std::log10(signal / noise); }

void RangeUse::add(const Estimate& values, const Tensor& radius, ElementType type) {
  const Interval range = rangeOf(type);
  const double step = stepOf(type) * (1 + kFloatError);
  const Floats reals(values.value);
  const Floats ours(radius);
  const Floats theirs(values.radius);
  const auto finite = [data = reals.data()](size_t at) { return std::isfinite(data[at]) ? double{data[at]} : 0; };
  const auto [count, signal, noise] = math::sumsOf(reals.size(), [&, range, step](size_t at) {
    const double x = finite(at);
    const double excess = std::abs(x - clampTo(x, range.low, range.high));
    const bool saturates = excess > step + ours[at] + theirs[at];
    return std::array{saturates ? 1.0 : 0.0, x * x, saturates ? excess * excess : 0};
  });
  const auto [below, above] =
      math::greatestOf(reals.size(), [=](size_t at) { return std::array{-finite(at), finite(at)}; });
  add({.samples = 1,
       .saturatedSamples = count > 0 ? 1 : 0,
       .elements = static_cast<int64_t>(reals.size()),
       .saturated = static_cast<int64_t>(count),
       .clipping = {signal, noise},
       .seen = {-below, above},
       .each = {{-below, above}}});
}

void RangeUse::add(const RangeUse& other) {
  samples += other.samples;
  saturatedSamples += other.saturatedSamples;
  elements += other.elements;
  saturated += other.saturated;
  clipping.add(other.clipping);
  seen = {std::min(seen.low, other.seen.low), std::max(seen.high, other.seen.high)};
  each.insert(each.end(), other.each.begin(), other.each.end());
}

void LayerFigures::add(const LayerFigures& other) {
  error = std::max(error, other.error);
  share = std::max(share, other.share);
  alone.add(other.alone);
  total.add(other.total);
  range.add(other.range);
}

void ResultTally::add(const ResultTally& other) {
  noise.add(other.noise);
  rows += other.rows;
  agreeing += other.agreeing;
}

void ResultTally::add(const Tensor& got, const Tensor& want) {
  const Floats ours(got);
  const Floats theirs(want);
  noise.add(theirs, [&](size_t at) { return double{ours[at]} - theirs[at]; });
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
