// Judges quantized ranges without the data that they were calibrated on. Where the evenly spread inputs fit the ranges
// around one as such data would, they should fit that one too. docs/design/layers.md gives the rule.
#pragma once

#include "harness/diff/layers/ledger.h"

namespace assay::layers {

struct Misfit {
  size_t row;
  reports::LayerFault fault;
  bool isCertain;  // else it is a doubt
};

// The first that is certain, or else the first.
std::optional<Misfit> findMisfit(const std::vector<Row>& rows);

}  // namespace assay::layers
