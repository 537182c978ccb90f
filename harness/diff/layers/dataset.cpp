#include "harness/diff/layers/dataset.h"

#include <cmath>

#include "interpreter/value/error.h"

namespace assay {

void DatasetOptions::verify(bool hasSamples) const {
  assay::verify(hasSamples || !isAsked(),
                "a stream, and a limit on steps, saturation, SQNR or top-1 agreement, need samples");
  for (const double share : {maxSaturation.value_or(0), minTop1.value_or(0)})
    assay::verify(share >= 0 && share <= 1, "a limit on saturation or top-1 agreement is a share from 0 to 1, not ",
                  share);
  assay::verify(maxErrorSteps.value_or(0) >= 0, "a limit on steps must not be negative");
  assay::verify(std::isfinite(minSqnr.value_or(0)), "a limit on SQNR must be a finite number");
}

}  // namespace assay
