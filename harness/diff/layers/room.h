// Carries the radii of an op's operands to its result. docs/design/layers.md derives the rules.
#pragma once

#include "harness/diff/layers/estimate.h"
#include "harness/diff/layers/twins.h"

namespace assay::layers {

// The node's value in real numbers, if its operands are these.
Estimate estimateOfResult(const Node& node, const std::vector<Estimate>& operands, Twins& twins);

}  // namespace assay::layers
