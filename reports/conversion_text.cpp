#include "reports/conversion_text.h"

#include <algorithm>

#include <llvm/Support/FormatVariadic.h>

#include "reports/terminal.h"

namespace assay::reports {
namespace {

constexpr size_t kChannelsShown = 6;
constexpr size_t kLongestName = 100;
constexpr size_t kLongestNameInTable = 48;

std::string figure(double number) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), std::abs(number) >= 1e3 && std::abs(number) < 1e6 ? "%.0f" : "%.3g",
                number);
  return std::isnan(number) ? "-" : digits.data();
}

std::string percent(double share) { return std::isnan(share) ? "-" : figure(100 * share) + "%"; }

// A fused op's name joins those of its parts, and the first tells most.
std::string shortened(const std::string& name, size_t longest) {
  return printable(name.size() > longest ? name.substr(0, longest - 3) + "..." : name);
}

std::string layerText(const Layer& layer) {
  if (layer.op.empty()) return "input " + layer.name;
  if (!layer.name.empty()) return concat(layer.op, " '", shortened(layer.name, kLongestName), "'");
  return layer.line > 0 ? concat(layer.op, " (AFTER line ", layer.line, ")") : layer.op;
}

std::string channelsText(const std::vector<int64_t>& channels) {
  std::string text = channels.empty() ? "" : channels.size() == 1 ? " in channel " : " in channels ";
  for (size_t i = 0; i < channels.size() && i < kChannelsShown; ++i) text += concat(i == 0 ? "" : ", ", channels[i]);
  return channels.size() > kChannelsShown ? concat(text, " and ", channels.size() - kChannelsShown, " more") : text;
}

std::string causeText(const LayerFault& fault, const Conversion& conversion) {
  const std::string got = figure(fault.got);
  const std::string due = figure(fault.due);
  const std::string channels = channelsText(fault.channels);
  const std::string missing = fault.beforeOp.empty() ? "" : concat(" (BEFORE's ", fault.beforeOp, ")");
  switch (fault.cause) {
    case LayerCause::unknown:
      return "no cause was found";
    case LayerCause::scale:
      return concat("a scale is wrong: the result is ", got, " times what it should be", channels);
    case LayerCause::zeroPoint:
      return concat("a zero point is wrong: a constant has ", got, ", and should have ", due);
    case LayerCause::channelAxis:
      return concat(
          "the per-channel axis is wrong: the scales lie along axis ", got,
          std::isnan(fault.due) ? ", which is not that of the output channels" : ", and belong to axis " + due);
    case LayerCause::biasScale:
      return concat("the bias scale is not the product of the input's and the weights' scales", channels, ": it is ",
                    got, ", and the product ", due);
    case LayerCause::bias:
      return concat("the bias is wrong: the result is shifted by up to ", got, channels);
    case LayerCause::droppedActivation:
      return "an activation was dropped" + missing;
    case LayerCause::addedActivation:
      return "it has an activation that BEFORE lacks";
    case LayerCause::missingOp:
      return "an op was dropped" + missing;
    case LayerCause::copiedScale:
      return concat("a scale is wrong: the op does not rescale, but its result has ", got, " and an operand ", due);
    case LayerCause::copiedZeroPoint:
      return concat("a zero point is wrong: the op does not rescale, but its result has ", got, " and an operand ",
                    due);
    case LayerCause::saturation:
      return concat("it saturates on ",
                    conversion.samples > 0 ? concat(conversion.layers[*fault.layer].saturatedSamples, " of ",
                                                    counted(conversion.samples, "sample"))
                                           : "generated inputs that suit every other tensor",
                    ": BEFORE reaches ", got, ", and its scale and zero point end the range at ", due);
    case LayerCause::shiftedRange:
      return concat("it saturates, while its zero point, ", got,
                    ", keeps levels for negative numbers that its activation never gives; ", due, " would not");
    case LayerCause::coarseRange:
      return concat("its scale is too coarse for the inputs that were tried: BEFORE reaches ", got, ", and the range ",
                    due);
    case LayerCause::unmatched:
      return "no tensor of BEFORE was matched closely enough to check it";
    case LayerCause::unbounded:
      return "it errs by more than rounding once would, and no bound is known for its arithmetic";
    case LayerCause::unmatchedState:
      return "BEFORE writes a value to a variable, and AFTER writes none like it";
    case LayerCause::stepsLimit:
      return concat("its error is ", got, " steps, and the limit ", due);
    case LayerCause::saturationLimit:
      return concat("it saturates in ", percent(fault.got), " of its elements, and the limit is ", percent(fault.due));
    case LayerCause::sqnrLimit:
      return concat("its SQNR is ", got, " dB, and the limit ", due);
    case LayerCause::top1Limit:
      break;
  }
  return concat("its top-1 agreement is ", percent(fault.got), ", and the limit ", percent(fault.due));
}

std::string excessText(const LayerFault& fault, const Layer& layer) {
  if (!fault.mismatch) return "";
  const ElementDifference& worst = fault.mismatch->worst;
  const std::string size =
      std::isnan(layer.step) ? figure(worst.absolute) : figure(worst.absolute / layer.step) + " steps";
  return concat("; it is off by ", size, " at ", worst.index);
}

std::string tableText(const std::vector<Layer>& layers) {
  const auto line = [](const auto&... cells) {
    return llvm::formatv("  {0,5}  {1,-26} {2,9} {3,9} {4,9} {5,9} {6,10}  {7}\n", cells...).str();
  };
  std::string text = line("layer", "op", "error", "steps", "SQNR dB", "so far", "saturated", "name");
  for (size_t i = 0; const Layer& layer : layers) {
    text += line(i++, layer.op.empty() ? "input" : printable(layer.op), figure(layer.error),
                 figure(layer.error / layer.step), figure(layer.sqnr), figure(layer.totalSqnr),
                 percent(layer.saturation), shortened(layer.name, kLongestNameInTable));
  }
  return text;
}

std::string saturationNote(const Conversion& conversion) {
  const auto saturates = [](const Layer& layer) { return layer.saturation > 0; };
  if (std::ranges::all_of(conversion.layers, [](const Layer& layer) { return std::isnan(layer.step); })) return "";
  if (conversion.samples == 0)
    return "  note: only your own data can show that the ranges suit it; give it with --samples\n";
  const auto count = std::ranges::count_if(conversion.layers, saturates);
  if (count == 0) return "";
  const Layer& most = *std::ranges::max_element(conversion.layers, {}, &Layer::saturatedSamples);
  return concat("  note: ", counted(count, "layer"), count == 1 ? " saturates" : " saturate", "; most often ",
                layerText(most), ", on ", most.saturatedSamples, " of ", counted(conversion.samples, "sample"), "\n");
}

}  // namespace

std::string conversionReason(const Conversion& conversion, Status status) {
  if (!conversion.fault) {
    const std::string samples = conversion.samples > 0 ? counted(conversion.samples, "sample") : "";
    const std::string generated = conversion.generated > 0 ? counted(conversion.generated, "generated input") : "";
    return concat("equivalent on ", samples, !samples.empty() && !generated.empty() ? " and " : "", generated,
                  "; no layer errs by more than its own rounding explains (",
                  counted(conversion.layers.size(), "layer"), "); sampled");
  }
  const LayerFault& fault = *conversion.fault;
  const std::string cause = causeText(fault, conversion);
  if (fault.result) return concat("result ", *fault.result, " misses a limit: ", cause);
  if (!fault.layer)
    return fault.beforeOp.empty() ? cause
                                  : concat("BEFORE's own ", fault.beforeOp, " does not give what it means: ", cause);
  const Layer& layer = conversion.layers[*fault.layer];
  const bool isLimit = fault.cause >= LayerCause::stepsLimit;
  return concat(status != Status::fail ? ""
                : isLimit              ? "layer over a limit: "
                                       : "wrong layer: ",
                layerText(layer), ": ", cause, excessText(fault, layer));
}

void recordConversion(const Conversion& conversion, CaseResult& result) {
  result.conversion = std::make_shared<Conversion>(conversion);
  if (conversion.fault && conversion.fault->layer) result.op = conversion.layers[*conversion.fault->layer].op;
  if (result.status == Status::fail) result.setFinding({.op = result.op});
  std::string& text = result.detail;
  if (conversion.samples > 1) text += tableText(conversion.layers);
  for (size_t i = 0; const ResultFigures& result : conversion.results) {
    text +=
        concat("  result ", i++, conversion.samples > 0 ? "" : " on generated inputs", ": SQNR ", figure(result.sqnr),
               " dB", std::isnan(result.top1) ? "" : ", top-1 agreement " + percent(result.top1), "\n");
  }
  const auto wrong = std::ranges::count(conversion.layers, LayerStatus::wrong, &Layer::status);
  if (wrong > 1)
    text += concat("  note: ", counted(wrong - 1, "later layer"), wrong == 2 ? " is" : " are",
                   " wrong too; --html shows all\n");
  const bool isAboutRanges = !conversion.fault || (conversion.fault->cause >= LayerCause::saturation &&
                                                   conversion.fault->cause <= LayerCause::coarseRange);
  if (isAboutRanges) text += saturationNote(conversion);
}

}  // namespace assay::reports
