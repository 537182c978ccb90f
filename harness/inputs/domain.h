// What users say of a function's inputs: the range that each keeps to.
#pragma once

#include <cmath>
#include <optional>

#include "harness/inputs/blueprint.h"
#include "harness/inputs/spacing.h"

namespace assay {

struct Domain {
  std::optional<size_t> input;  // without one, it holds for each input of floats that has no domain of its own
  Interval range{-HUGE_VAL, HUGE_VAL};
};

// Each from INPUT=LOW:HIGH, where INPUT is a number or `floats` and either end may be left out; or from INPUT=VALUE.
std::vector<Domain> parseDomains(const std::vector<std::string>& texts);

// Which of the function's inputs each leaf is a part of.
std::vector<size_t> inputOfEachLeaf(const std::vector<Leaf>& leaves, ir::Function entry);

// The range of each leaf that has one, in the numbers that it stores. A domain that holds no value of its input's type,
// or names no input, is ill-formed.
using LeafRanges = std::vector<std::optional<Interval>>;
LeafRanges rangesOfLeaves(const std::vector<Domain>& domains, const std::vector<Leaf>& leaves, ir::Function entry);

// With each element that lies outside its range folded into it.
Tensors confined(Tensors leaves, const LeafRanges& ranges);

}  // namespace assay
