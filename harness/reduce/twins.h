// The values that two programs compute alike on one input, whatever ops they use for it.
#pragma once

#include "harness/reduce/pair_search.h"

namespace assay {

// Values that hold one tensor, apart from rounding; in the order of each entry. An input comes first.
using Twins = Both<std::vector<ir::Value>>;

struct Kinship {
  std::vector<Twins> twins;             // with a result of an op among them, and a value in each program
  Both<std::vector<ir::Value>> loners;  // results with no twin in the other program
};

// Of the entries' inputs, and the traced results of the ops in their first blocks, apart from constants.
Kinship kinshipOf(const Both<const Specimen*>& pair);

// The arguments that take them.
std::vector<ir::Value> inputsOf(const Specimen& specimen);

}  // namespace assay
