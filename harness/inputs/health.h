// Finds out, by watching a few runs, on which values a function does its real work: it stays finite, its layers neither
// die out nor saturate, and its indices are in range.
#pragma once

#include "harness/inputs/domain.h"
#include "harness/inputs/probe.h"
#include "harness/inputs/styles.h"

namespace assay {

// `model` is a trial on which the function runs.
std::vector<Prior> healthyPriors(Probe& probe, const Tensors& model, const LeafRanges& ranges,
                                 const Constants& constants, uint64_t seed);

// Those that a user's sample suggests.
std::vector<Prior> sampledPriors(const Tensors& sample);

}  // namespace assay
