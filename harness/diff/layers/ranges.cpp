#include "harness/diff/layers/ranges.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/layers/calibrator.h"

namespace assay::layers {
namespace {

using reports::LayerCause;

constexpr size_t kLeastInputs = 8;
constexpr size_t kLeastWitnesses = 3;
constexpr size_t kMostWitnesses = 10;
constexpr size_t kWitnessesPerUnfit = 4;  // for a doubt; a finding bears none
// A witness fits if few inputs leave its range, and neither end lies many deviations beyond their extremes.
constexpr double kMostLeavingOfWitness = 0.4;
constexpr double kMostSlackOfWitness = 8;
// A range's hazard against the mean of its witnesses', to which this many inputs are added for what chance hides.
constexpr double kHazardOfDoubt = 6;
constexpr double kHazardOfFinding = 10;
constexpr double kUnseenLeavers = 1.5;
// An end is idle if no input comes within this part of the width, and it lies this many deviations out. Few inputs
// tell the deviation badly.
constexpr double kIdlePart = 0.1;
constexpr double kSlackOfIdle = 12;
constexpr double kSlackOfOneInput = 200;
constexpr double kLeavingOfShift = 0.1;

// One end of a range, and the inputs' extremes there. The low end is mirrored.
struct End {
  End(double limit, const std::vector<double>& extremes, double step) : limit(limit) {
    const auto count = static_cast<double>(extremes.size());
    double mean = 0;
    double variance = 0;
    for (const double x : extremes) mean += x / count;
    for (const double x : extremes) variance += (x - mean) * (x - mean) / count;
    furthest = std::ranges::max(extremes);
    slack = (limit - mean) / (std::sqrt(variance) + step);
    varies = std::sqrt(variance) > step / 2;
  }

  double limit;
  double furthest;
  double slack;  // in deviations of an extreme
  bool varies;
};

// The tensors of one type share a range, as the operands of a concatenation do.
struct Range {
  Range(const std::vector<Row>& rows, size_t first) : row(first) {
    const ElementType type = rows[first].type;
    std::array<std::vector<double>, 2> extremes;
    std::array<double, 2> ofAll{};
    for (const Row& other : rows) {
      if (other.type != type) continue;
      const std::vector<Interval>& each = other.figures[static_cast<size_t>(Source::spread)].range.each;
      for (std::vector<double>& end : extremes) end.resize(std::max(end.size(), each.size()));
      for (size_t i = 0; i < each.size(); ++i) {
        extremes[0][i] = std::max(extremes[0][i], -each[i].low);
        extremes[1][i] = std::max(extremes[1][i], each[i].high);
      }
      for (const LayerFigures& figures : other.figures)
        ofAll = {std::max(ofAll[0], -figures.range.seen.low), std::max(ofAll[1], figures.range.seen.high)};
    }
    // Wider types are calibrated by size alone.
    if (type.bits() > 8) {
      std::ranges::transform(extremes[0], extremes[1], extremes[0].begin(),
                             [](double a, double b) { return std::max(a, b); });
      extremes[1] = extremes[0];
      ofAll.fill(std::ranges::max(ofAll));
    }
    measure(rows[first], extremes, ofAll);
    // As that of a softmax or a tanh is, by the op and not by any data.
    int exponent = 0;
    isPrescribed = std::frexp(stepOf(type), &exponent) == 0.5;
  }

  void measure(const Row& first, const std::array<std::vector<double>, 2>& extremes, std::array<double, 2> ofAll) {
    const Interval range = rangeOf(first.type);
    const double width = range.high - range.low;
    const double step = width / UINT8_MAX;
    inputs = static_cast<double>(extremes[0].size());
    ends = {End(-range.low, extremes[0], step), End(range.high, extremes[1], step)};
    for (size_t i = 0; i < extremes[0].size(); ++i)
      leaving += extremes[0][i] > step - range.low || extremes[1][i] > range.high + step ? 1 / inputs : 0;
    for (size_t i = 0; i < ends.size(); ++i) {
      if (isStretched(first, i == 0 ? range.low : range.high)) ends[i].slack = 0;
      if (ends[i].slack >= kSlackOfIdle + kSlackOfOneInput / inputs && ends[i].limit - ofAll[i] >= kIdlePart * width)
        idle = i;
    }
  }

  // If n samples calibrated a range, this is about the sum of two exponential variables of the mean 1 / n.
  double hazard() const { return -std::log(1 - leaving * inputs / (inputs + 1)); }
  // Inputs of any kind fill a range whose ends they always reach, as that of a ReLU6.
  bool isWitness() const { return !isPrescribed && std::ranges::any_of(ends, &End::varies); }
  bool fits() const {
    return leaving <= kMostLeavingOfWitness && std::ranges::max(ends, {}, &End::slack).slack <= kMostSlackOfWitness;
  }

  reports::LayerFault faultAt(size_t end, LayerCause cause) const {
    const double sign = end == 0 ? -1 : 1;
    return {.cause = cause, .got = sign * ends[end].furthest + 0.0, .due = sign * ends[end].limit + 0.0};
  }

  size_t row;
  bool isPrescribed;
  double inputs = 0;
  double leaving = 0;  // the share of them
  std::vector<End> ends;
  std::optional<size_t> idle;
};

// Without those of the inputs, which the draws fill by design.
std::vector<Range> rangesOf(const std::vector<Row>& rows) {
  std::vector<Range> ranges;
  std::vector<ElementType> seen;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    if (row.figures[static_cast<size_t>(Source::spread)].range.each.size() < kLeastInputs ||
        std::ranges::count(seen, row.type) > 0)
      continue;
    if (row.op && !(seen.empty() && row.copies)) ranges.emplace_back(rows, i);
    seen.push_back(row.type);
  }
  return ranges;
}

// The nearest, since inputs grow less like the data with depth. One that may be stretched to this range stands or falls
// with it.
std::vector<const Range*> witnessesOf(size_t position, const std::vector<Range>& ranges, const std::vector<Row>& rows) {
  std::vector<const Range*> witnesses;
  for (size_t distance = 1; distance < ranges.size() && witnesses.size() < kMostWitnesses; ++distance) {
    for (const size_t other : {position - distance, position + distance}) {
      if (other < ranges.size() && ranges[other].isWitness() && witnesses.size() < kMostWitnesses &&
          !isHeirOf(rows[ranges[position].row], rows[ranges[other].row]))
        witnesses.push_back(&ranges[other]);
    }
  }
  return witnesses;
}

std::optional<Misfit> misfitOf(const Range& range, const std::vector<const Range*>& witnesses) {
  const size_t unfit = witnesses.size() - std::ranges::count_if(witnesses, &Range::fits);
  if (witnesses.size() < kLeastWitnesses || kWitnessesPerUnfit * unfit > witnesses.size()) return std::nullopt;
  double usual = kUnseenLeavers / range.inputs;
  for (const Range* witness : witnesses) usual += witness->hazard() / static_cast<double>(witnesses.size());
  const bool isIdle = range.idle && !range.isPrescribed;
  const bool isShifted = isIdle && range.leaving >= kLeavingOfShift;
  if (isShifted || range.hazard() >= kHazardOfDoubt * usual) {
    const bool isNarrow = range.leaving >= 0.5 && range.hazard() >= kHazardOfFinding * usual;
    const auto excess = [](const End& end) { return end.furthest - end.limit; };
    const size_t end = excess(range.ends[0]) > excess(range.ends[1]) ? 0 : 1;
    return Misfit{range.row, range.faultAt(end, LayerCause::saturation), unfit == 0 && (isShifted || isNarrow)};
  }
  if (!isIdle) return std::nullopt;
  return Misfit{range.row, range.faultAt(*range.idle, LayerCause::coarseRange), false};
}

}  // namespace

std::optional<Misfit> findMisfit(const std::vector<Row>& rows) {
  const std::vector<Range> ranges = rangesOf(rows);
  std::optional<Misfit> first;
  for (size_t i = 0; i < ranges.size(); ++i) {
    std::optional<Misfit> misfit = misfitOf(ranges[i], witnessesOf(i, ranges, rows));
    if (misfit && misfit->isCertain) return misfit;
    if (!first) first = std::move(misfit);
  }
  return first;
}

}  // namespace assay::layers
