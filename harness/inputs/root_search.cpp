#include "harness/inputs/root_search.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {
namespace {

constexpr std::array<double, 8> kLeaps{1, -1, 8, -8, 256, -256, 65536, -65536};
constexpr int kMostStalls = 2;
// A margin that has shrunk by this much has all but vanished, though it may never change its sign.
constexpr double kVanished = 0x1p-12;

// Between ends of very different magnitude, the middle of their exponents.
double middle(double a, double b) {
  const auto [small, large] = std::minmax({std::abs(a), std::abs(b)});
  if ((a < 0) != (b < 0) && small > 0) return 0;
  return small > 0 && large > 16 * small ? std::copysign(std::sqrt(small) * std::sqrt(large), a) : a / 2 + b / 2;
}

}  // namespace

RootSearch::RootSearch(Line line, double start, double margin)
    : line_(line), start_{start, margin}, best_(start_), afar_(start_) {
  add(start, margin);
  stalls_ = 0;
}

double RootSearch::onLine(double at) const {
  return snapped(std::clamp(at, line_.range.low, line_.range.high), line_.type);
}

std::optional<double> RootSearch::secant() const {
  if (!other_ || stalls_ >= kMostStalls) return std::nullopt;
  const double step = best_.margin / (best_.margin - other_->margin) * (other_->at - best_.at);
  if (!std::isfinite(step)) return std::nullopt;
  const double at = onLine(best_.at + step);
  return at != best_.at ? at : onLine(neighbour(at, line_.type, step));
}

std::optional<double> RootSearch::withinBracket() const {
  const auto [low, high] = std::minmax({below_->at, above_->at});
  for (const std::optional<double> at : {secant(), std::optional(onLine(middle(low, high)))}) {
    if (at && *at > low && *at < high) return at;
  }
  return std::nullopt;
}

std::optional<double> RootSearch::next() {
  if (best_.margin == 0 || !std::isfinite(best_.margin)) return std::nullopt;
  if (below_ && above_) return withinBracket();
  if (const std::optional<double> at = secant(); at && *at != best_.at) return at;
  while (leaps_ < kLeaps.size()) {
    const double at = onLine(start_.at + line_.step * kLeaps[leaps_++]);
    if (at != start_.at && at != best_.at) return at;
  }
  return std::nullopt;
}

void RootSearch::add(double at, double margin) {
  const Point point{at, margin};
  stalls_ = std::abs(margin) <= std::abs(best_.margin) / 2 ? 0 : stalls_ + 1;
  if (std::isnan(margin)) {
    // A hole inside the bracket would be met again and again.
    if (below_ && above_) below_ = above_ = best_;
    return;
  }
  const bool wasBracketed = below_ && above_;
  std::optional<Point>& side = margin < 0 ? below_ : above_;
  if (wasBracketed || !side || std::abs(margin) <= std::abs(side->margin)) side = point;
  if (!std::isfinite(margin)) return;
  if (std::abs(margin) < std::abs(afar_.margin) && std::abs(margin) > std::abs(start_.margin) * kVanished)
    afar_ = point;
  // The first slope deserves its steps, however far it points.
  if (!other_ && margin != best_.margin) stalls_ = 0;
  if (margin != best_.margin) other_ = std::abs(margin) < std::abs(best_.margin) ? best_ : point;
  if (std::abs(margin) < std::abs(best_.margin) || (wasBracketed && margin == best_.margin)) best_ = point;
}

bool RootSearch::hasArrived() const {
  return (below_ && above_) || std::abs(best_.margin) <= std::abs(start_.margin) * kVanished;
}

}  // namespace assay
