#include "harness/diff/layers/judge.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace assay::layers {

Judgement::Judgement(const Estimate& own, ElementType type, const Reference& before, NodeId counterpart,
                     const Leeway& leeway) {
  const Comparand pair = before.against(own, counterpart);
  const Shape& shape = own.value.shape();
  const Interval range = rangeOf(type);
  const auto inside = [&](double x) { return std::isfinite(x) ? std::clamp(x, range.low, range.high) : x; };
  const bool isReal = own.value.type() == dtype::f32;
  const double halfStep = stepOf(type) / 2;
  got = tabulate(shape, [&](size_t at) { return std::clamp<double>(pair.got[at], range.low, range.high); });
  want = tabulate(shape, [&](size_t at) { return inside(pair.want[at]); });
  room = tabulate(shape, [&](size_t at) {
    return pair.room(at) + halfStep + (isReal ? FLT_MIN + leeway.atol + leeway.rtol * std::abs(pair.want[at]) : 0);
  });
  if (isReal) {
    share = shareOfRoom(Floats(got), Floats(want), Floats(room));
    return;
  }
  for (size_t at = 0; at < pair.size(); ++at) share = std::max(share, pair.distance(at) / (pair.room(at) + 0.5));
}

double shareOfRoom(const Floats& got, const Floats& want, const Floats& room) {
  double share = 0;
  for (size_t at = 0; at < want.size(); ++at) {
    if (!std::isfinite(want[at]) || got[at] == want[at]) continue;
    share = std::isfinite(got[at]) ? std::max(share, std::abs(double{got[at]} - want[at]) / room[at]) : HUGE_VAL;
  }
  return share;
}

std::optional<reports::ValueMismatch> mismatchOf(const Tensor& got, const Tensor& want, const Tensor& room) {
  const Floats ours(got);
  const Floats theirs(want);
  const Floats rooms(room);
  const Tensor excess = tabulate(got.shape(), [&](size_t at) {
    return !std::isfinite(theirs[at]) || std::abs(ours[at] - theirs[at]) <= rooms[at] ? theirs[at] : ours[at];
  });
  const std::optional<Mismatch> mismatch = compareTensors(excess, convert(want, dtype::f32), {});
  return mismatch ? std::optional(reports::valueMismatch(0, *mismatch)) : std::nullopt;
}

}  // namespace assay::layers
