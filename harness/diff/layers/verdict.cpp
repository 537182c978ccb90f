#include "harness/diff/layers/verdict.h"

#include <algorithm>

#include "harness/diff/layers/calibrator.h"
#include "harness/diff/layers/ranges.h"
#include "interpreter/ir/origin.h"

namespace assay::layers {
namespace {

using reports::LayerCause;
using reports::LayerFault;
using reports::LayerStatus;
using Fault = std::optional<LayerFault>;

// A range that was calibrated on n samples is left by about 2 in n others, and then by little. So it is too narrow if
// most samples leave it, or if the part that is cut off has over a hundredth of the tensor's energy.
constexpr int64_t kLeastSamplesOfMajority = 4;
constexpr double kLeastSqnrOfClipping = 20;
// A range that is this many times as wide as its values makes a step of what would have been 8.
constexpr double kWidestRange = 8;
constexpr int64_t kWitnessesPerUnlike = 8;
constexpr int64_t kLeastWitnesses = 3;
// Rounding the zero point moves the ends of a range by half a step.
constexpr double kFillOfCalibrated = 0.98;
constexpr double kLeastFill = 0.85;

bool saturatesMostly(const RangeUse& use) {
  return use.samples >= kLeastSamplesOfMajority && 2 * use.saturatedSamples > use.samples;
}

class Verdict {
 public:
  Verdict(const Evidence& evidence, const DatasetOptions& limits)
      : evidence_(evidence), rows_(evidence.ledger.rows()), limits_(limits) {
    conversion_ = {.samples = evidence.samples, .generated = evidence.generated};
    if (evidence.judgesRanges && evidence.samples == 0 && !limits.maxSaturation) misfit_ = findMisfit(rows_);
    for (const Row& row : rows_) conversion_.layers.push_back(figuresOf(row));
    for (const ResultTally& tally : evidence.ledger.results(evidence.samples > 0)) {
      conversion_.results.push_back(
          {tally.noise.sqnr(),
           tally.rows == 0 ? NAN : static_cast<double>(tally.agreeing) / static_cast<double>(tally.rows)});
    }
  }

  reports::Conclusion conclude() {
    reports::Conclusion conclusion{.status = reports::Status::fail};
    Fault fault = first(&Verdict::breachIn);
    if (!fault) fault = first(&Verdict::saturationIn);
    if (!fault && misfit_ && misfit_->isCertain) fault = first(&Verdict::misfitIn);
    if (!fault) fault = first(&Verdict::limitOfLayer);
    if (!fault) fault = limitOfResults();
    if (!fault) {
      conclusion = reports::inconclusive(reports::Doubt::layer);
      fault = first(&Verdict::gapIn);
      if (!fault) fault = first(&Verdict::suspectRangeIn);
      if (!fault) fault = first(&Verdict::staleBiasIn);
      if (!fault && evidence_.ledger.hasUnmatchedState()) fault = {LayerCause::unmatchedState};
      if (!fault) conclusion = {};
    }
    if (fault && fault->layer) {
      LayerStatus& status = conversion_.layers[*fault->layer].status;
      status = conclusion.status == reports::Status::fail ? LayerStatus::wrong : LayerStatus::unchecked;
    }
    conversion_.fault = std::move(fault);
    conclusion.coverage.compared = static_cast<int>(evidence_.samples + evidence_.generated);
    conclusion.conversion = std::move(conversion_);
    return conclusion;
  }

 private:
  const LayerFigures& figures(const Row& row, Source source) const { return row.figures[static_cast<size_t>(source)]; }

  // The user's samples if there are any, and else the inputs that are most like a dataset.
  const LayerFigures& shown(const Row& row) const {
    if (evidence_.samples > 0) return figures(row, Source::given);
    const LayerFigures& spread = figures(row, Source::spread);
    return spread.total.signal > 0 || spread.range.samples > 0 ? spread : figures(row, Source::generated);
  }

  // On a faint input nearly any guess mends a wrong layer. So guesses do not count beside a far steadier fault.
  bool meansWrong(const Row& row) const {
    return row.breaches > row.guesses ||
           (row.breaches > 0 && 2 * row.breaches >= std::ranges::max_element(rows_, {}, &Row::breaches)->breaches);
  }

  reports::Layer figuresOf(const Row& row) const {
    reports::Layer layer = row.op ? layerOf(row.op) : reports::Layer{.name = concat(row.position)};
    layer.status = meansWrong(row) || row.arithmetic   ? LayerStatus::wrong
                   : !row.isChecked || row.isUnbounded ? LayerStatus::unchecked
                   : row.leads                         ? LayerStatus::right
                                                       : LayerStatus::joined;
    const LayerFigures& all = shown(row);
    if (row.counterpart) layer.counterpart = row.counterpart.name();
    if (stepOf(row.type) > 0) layer.step = stepOf(row.type);
    if (all.range.elements > 0)
      layer.saturation = static_cast<double>(all.range.saturated) / static_cast<double>(all.range.elements);
    layer.saturatedSamples = all.range.saturatedSamples;
    if (row.leads || row.arithmetic) layer.share = std::ranges::max(row.figures, {}, &LayerFigures::share).share;
    if (!row.leads) return layer;
    layer.error = all.error;
    layer.sqnr = all.alone.sqnr();
    layer.totalSqnr = all.total.sqnr();
    return layer;
  }

  Fault first(Fault (Verdict::*check)(const Row&) const) const {
    for (size_t i = 0; i < rows_.size(); ++i) {
      Fault fault = (this->*check)(rows_[i]);
      if (!fault) continue;
      fault->layer = i;
      fault->types = rows_[i].types;
      return fault;
    }
    return std::nullopt;
  }

  // Scales of weights that are wrong also part from the bias's, and a wrong scale of the bias also shifts the result.
  Fault breachIn(const Row& row) const {
    Fault fault = meansWrong(row) ? Fault(row.inquest->conclude()) : std::nullopt;
    if (row.arithmetic && (!fault || fault->cause == LayerCause::unknown || fault->cause == LayerCause::bias))
      fault = row.arithmetic;
    if (fault) fault->mismatch = row.mismatch;
    return fault;
  }

  static LayerFault rangeFault(LayerCause cause, const Row& row, Interval seen) {
    const Interval range = rangeOf(row.type);
    const bool isHigh =
        cause == LayerCause::coarseRange ? seen.high >= -seen.low : seen.high - range.high >= range.low - seen.low;
    return {.cause = cause, .got = isHigh ? seen.high : seen.low, .due = isHigh ? range.high : range.low};
  }

  // A concatenation gives its operands one range.
  bool sharesRange(const Row& row) const {
    return std::ranges::count_if(rows_, [&](const Row& other) { return other.type == row.type && !other.copies; }) > 1;
  }
  bool ownsRange(const Row& row) const { return row.hasOwnRange && stepOf(row.type) > 0 && !sharesRange(row); }

  // Whether the values reach less than this part of the range, without the ends that may be stretched.
  static bool fillsUnder(const Row& row, Interval seen, double part) {
    const Interval range = rangeOf(row.type);
    const auto own = [&](double end) { return isStretched(row, end) ? 0 : end; };
    return reachOf(seen) < part * reachOf({own(range.low), own(range.high)});
  }

  // A symmetric range has its zero in the middle on purpose.
  Fault shiftIn(const Row& row, const RangeUse& use) const {
    if (!row.isRectified || use.saturated == 0 || !ownsRange(row)) return std::nullopt;
    const Quantization& levels = row.type.quantization();
    const int64_t zero = levels.zeroPoints[0];
    if (zero <= levels.min + 1 || std::abs(2 * zero - levels.min - levels.max) <= 1) return std::nullopt;
    return LayerFault{
        .cause = LayerCause::shiftedRange, .got = static_cast<double>(zero), .due = static_cast<double>(levels.min)};
  }

  // Whether the samples just fill nearly every other range, and leave none. Then this one should fit them too.
  bool calibratedTheOthers(const Row& row) const {
    int64_t witnesses = 0;
    int64_t unlike = 0;
    for (const Row& other : rows_) {
      if (other.type == row.type || !ownsRange(other)) continue;
      if (figures(other, Source::given).range.saturated > 0) return false;
      ++witnesses;
      unlike += fillsUnder(other, figures(other, Source::given).range.seen, kFillOfCalibrated) ? 1 : 0;
    }
    return witnesses >= kLeastWitnesses && kWitnessesPerUnlike * unlike <= witnesses;
  }

  Fault saturationIn(const Row& row) const {
    const RangeUse& use = figures(row, Source::given).range;
    if (!evidence_.judgesRanges || limits_.maxSaturation || use.saturated == 0) return std::nullopt;
    if (Fault shift = shiftIn(row, use)) return shift;
    // The converter may give all operands of a concatenation the range of one.
    const bool mustFit = !sharesRange(row) && calibratedTheOthers(row);
    if (!mustFit && !saturatesMostly(use) && use.clipping.sqnr() >= kLeastSqnrOfClipping) return std::nullopt;
    return rangeFault(LayerCause::saturation, row, use.seen);
  }

  Fault limitOfLayer(const Row& row) const {
    const reports::Layer& layer = conversion_.layers[&row - rows_.data()];
    if (limits_.maxSaturation && layer.saturation > *limits_.maxSaturation)
      return LayerFault{.cause = LayerCause::saturationLimit, .got = layer.saturation, .due = *limits_.maxSaturation};
    if (limits_.maxErrorSteps && layer.error / layer.step > *limits_.maxErrorSteps)
      return LayerFault{
          .cause = LayerCause::stepsLimit, .got = layer.error / layer.step, .due = *limits_.maxErrorSteps};
    return std::nullopt;
  }

  Fault limitOfResults() const {
    const std::vector<reports::ResultFigures>& results = conversion_.results;
    verify(!limits_.minTop1 || std::ranges::any_of(results, [](const auto& result) { return result.top1 >= 0; }),
           "a limit is set on top-1 agreement, but no result has classes along its last axis");
    verify(!(limits_.maxErrorSteps || limits_.maxSaturation) ||
               std::ranges::any_of(rows_, [](const Row& row) { return stepOf(row.type) > 0; }),
           "a limit is set on steps or saturation, but no layer's result is quantized");
    for (size_t i = 0; i < results.size(); ++i) {
      if (limits_.minSqnr && results[i].sqnr < *limits_.minSqnr)
        return LayerFault{LayerCause::sqnrLimit, {}, i, results[i].sqnr, *limits_.minSqnr};
      if (limits_.minTop1 && results[i].top1 < *limits_.minTop1)
        return LayerFault{LayerCause::top1Limit, {}, i, results[i].top1, *limits_.minTop1};
    }
    return std::nullopt;
  }

  Fault gapIn(const Row& row) const {
    if (row.isUnbounded) return LayerFault{LayerCause::unbounded};
    return row.isChecked ? std::nullopt : Fault({LayerCause::unmatched});
  }

  // A shifted ReLU's zero point says more than that it saturates.
  Fault misfitIn(const Row& row) const {
    if (!misfit_ || &row != &rows_[misfit_->row]) return std::nullopt;
    return shiftIn(row, figures(row, Source::spread).range).value_or(misfit_->fault);
  }

  static double reachOf(Interval range) { return std::max(-range.low, range.high); }

  // Generated inputs are not the data that a model is for, so here they only raise a doubt about its ranges.
  Fault suspectRangeIn(const Row& row) const {
    if (!evidence_.judgesRanges || evidence_.generated == 0 || stepOf(row.type) == 0) return std::nullopt;
    Interval seen;
    for (const LayerFigures& each : row.figures)
      seen = {std::min(seen.low, each.range.seen.low), std::max(seen.high, each.range.seen.high)};
    if (evidence_.coversRanges && ownsRange(row) && fillsUnder(row, seen, 1 / kWidestRange))
      return rangeFault(LayerCause::coarseRange, row, seen);
    if (evidence_.samples > 0) {
      // A mean may have a range of its own too, which a pool has not.
      const bool isOwn = row.copies ? std::ranges::count(rows_, row.type, &Row::type) == 1 : ownsRange(row);
      const Interval given = figures(row, Source::given).range.seen;
      if (!isOwn || !fillsUnder(row, given, kLeastFill) || !calibratedTheOthers(row)) return std::nullopt;
      return rangeFault(LayerCause::coarseRange, row, given);
    }
    for (const Source source : {Source::spread, Source::generated}) {
      if (Fault shift = shiftIn(row, figures(row, source).range)) return shift;
    }
    return misfitIn(row);
  }

  Fault staleBiasIn(const Row& row) const {
    return evidence_.judgesRanges && evidence_.samples == 0 ? row.staleBias : std::nullopt;
  }

  const Evidence& evidence_;
  const std::vector<Row>& rows_;
  const DatasetOptions& limits_;
  std::optional<Misfit> misfit_;
  reports::Conversion conversion_;
};

}  // namespace

reports::Conclusion conclude(const Evidence& evidence, const DatasetOptions& limits) {
  return Verdict(evidence, limits).conclude();
}

reports::Layer layerOf(ir::Op op) {
  return {.op = std::string(op.name()), .name = ir::tensorName(op), .line = op.location().line};
}

}  // namespace assay::layers
