// What the user asks of a conversion on the samples.
#pragma once

#include <functional>
#include <optional>

namespace assay {

struct DatasetOptions {
  // Whether any of these is set, which a comparison that does not go layer by layer would ignore.
  bool isAsked() const { return isStream || maxErrorSteps || maxSaturation || minSqnr || minTop1; }
  // Ill-formed if a limit is out of its range, or if there are no samples for it to hold on.
  void verify(bool hasSamples) const;

  bool isStream = false;  // each sample starts from the state that the last one left
  // Of each layer.
  std::optional<double> maxErrorSteps;
  std::optional<double> maxSaturation;  // a share of its elements; it replaces the usual rule
  // Of each result.
  std::optional<double> minSqnr;
  std::optional<double> minTop1;

  std::function<void(size_t done, size_t samples)> onSample;
};

}  // namespace assay
