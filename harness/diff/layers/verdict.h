// Turns a ledger into figures, and into its first finding or doubt.
#pragma once

#include "harness/diff/layers/dataset.h"
#include "harness/diff/layers/ledger.h"
#include "reports/conclusion.h"

namespace assay::layers {

struct Evidence {
  const Ledger& ledger;
  int64_t samples = 0;
  int64_t generated = 0;
  bool judgesRanges = true;  // they are not BEFORE's own
  bool coversRanges = true;  // the generated inputs were free to fill them
};

reports::Conclusion conclude(const Evidence& evidence, const DatasetOptions& limits);

reports::Layer layerOf(ir::Op op);

}  // namespace assay::layers
