// What came of holding a converted model against its source, layer by layer.
#pragma once

#include <array>
#include <cmath>

#include "reports/mismatch.h"

namespace assay::reports {

enum class LayerStatus : uint8_t {
  right,
  joined,  // BEFORE has no tensor like its result, so it was checked as a part of another layer
  unchecked,
  wrong,
};
inline constexpr auto kLayerStatusNames = std::to_array<std::string_view>({"right", "joined", "unchecked", "wrong"});

// An op of AFTER, or a quantized input. A figure is NaN where there is none.
struct Layer {
  std::string op;    // empty for an input
  std::string name;  // of the tensor that it gives, if the model has names
  int line = 0;
  std::string counterpart;  // the op that gives the same tensor in BEFORE
  LayerStatus status = LayerStatus::unchecked;
  double step = NAN;        // of a quantized result
  double error = NAN;       // the largest, on BEFORE's inputs
  double share = NAN;       // the largest part of its room that an element takes; over 1 is a fault
  double sqnr = NAN;        // in dB, on BEFORE's inputs
  double totalSqnr = NAN;   // with the errors of all layers before it
  double saturation = NAN;  // the share of BEFORE's elements that lie outside the result's range
  int64_t saturatedSamples = 0;
};

enum class LayerCause : uint8_t {
  // Of an error that quantization cannot explain.
  unknown,
  scale,        // the result is `got` times what it should be, in `channels`
  zeroPoint,    // of a constant, which is `got` and should be `due`
  channelAxis,  // the scales lie along axis `got`, and belong to `due`
  biasScale,    // it is `got`, and the product of the other two scales is `due`
  bias,         // the result is off by up to `got`, in `channels`
  droppedActivation,
  addedActivation,
  missingOp,
  copiedScale,      // the op does not rescale, but its result has scale `got` and its operand `due`
  copiedZeroPoint,  // the same of zero points

  // Of a range that does not suit the values: they reach `got`, and it ends at `due`.
  saturation,
  shiftedRange,  // it saturates, while the zero point `got` keeps levels for numbers that an activation never gives
  coarseRange,

  // Of a doubt.
  unmatched,
  unbounded,  // the op's arithmetic gives no bound for its error
  unmatchedState,

  // Of a figure, `got`, that misses the user's limit, `due`.
  stepsLimit,
  saturationLimit,
  sqnrLimit,
  top1Limit,
};
inline constexpr auto kLayerCauseNames =
    std::to_array<std::string_view>({"unknown",         "scale",        "zero_point",         "channel_axis",
                                     "bias_scale",      "bias",         "dropped_activation", "added_activation",
                                     "missing_op",      "copied_scale", "copied_zero_point",  "saturation",
                                     "shifted_range",   "coarse_range", "unmatched",          "unbounded",
                                     "unmatched_state", "steps_limit",  "saturation_limit",   "sqnr_limit",
                                     "top1_limit"});
static_assert(kLayerCauseNames.size() == static_cast<size_t>(LayerCause::top1Limit) + 1);

// A finding or a doubt.
struct LayerFault {
  LayerCause cause = LayerCause::unknown;
  std::optional<size_t> layer;   // none if it is about a result, state, or an op of BEFORE
  std::optional<size_t> result;  // that misses a limit
  double got = NAN;
  double due = NAN;
  std::vector<int64_t> channels;   // of the last axis; none if it is so in all
  std::string beforeOp;            // that AFTER lacks, or that is itself at fault
  std::vector<std::string> types;  // of the layer's operands, and then of its result
  // The layer's result on BEFORE's inputs, in real numbers. Only the elements that exceed their room differ.
  std::optional<ValueMismatch> mismatch;
};

// From the inputs to one result.
struct ResultFigures {
  double sqnr = NAN;
  double top1 = NAN;  // the share of rows whose greatest element is at the same place
};

struct Conversion {
  int64_t samples = 0;  // the user's. If there are any, the figures are theirs alone
  int64_t generated = 0;
  std::vector<Layer> layers;
  std::vector<ResultFigures> results;
  std::optional<LayerFault> fault;  // the first
  bool isAside = false;             // the verdict comes from comparing the whole models
};

}  // namespace assay::reports
