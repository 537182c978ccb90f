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
  const bool isReal = own.value.type() == dtype::f32;
  const double halfStep = stepOf(type) / 2;
  const auto inside = [=](double x) { return clampTo(x, range.low, range.high); };
  const float* const ours = pair.got.data();
  const float* const theirs = pair.want.data();
  if (isReal && halfStep == 0) {
    got = own.value;
    want = convert(before.standIn(counterpart, shape).value, dtype::f32);
  } else {
    got = tabulate(shape, [=](size_t at) { return inside(ours[at]); });
    want = tabulate(shape, [=](size_t at) { return std::isfinite(theirs[at]) ? inside(theirs[at]) : theirs[at]; });
  }
  if (isReal) {
    room = tabulate(shape, [&, least = FLT_MIN + leeway.atol, rtol = leeway.rtol](size_t at) {
      return pair.room(at) + halfStep + (least + rtol * std::abs(theirs[at]));
    });
    share = shareOfRoom(Floats(got), Floats(want), Floats(room));
    return;
  }
  room = tabulate(shape, [&](size_t at) { return pair.room(at) + halfStep; });
  pair.withDistance([&](auto distance) {
    for (size_t at = 0; at < pair.size(); ++at) share = std::max(share, distance(at) / (pair.room(at) + 0.5));
  });
}

double shareOfRoom(const Floats& got, const Floats& want, const Floats& room) {
  return math::greatestOf(want.size(), [ours = got.data(), theirs = want.data(), rooms = room.data()](size_t at) {
    const double share = std::abs(double{ours[at]} - theirs[at]) / rooms[at];
    return std::array{!std::isfinite(theirs[at]) ? 0 : std::isfinite(ours[at]) ? share : HUGE_VAL};
  })[0];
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
