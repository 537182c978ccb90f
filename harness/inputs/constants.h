// The numbers and strings that two functions spell out, at and beside which their behaviour is likely to change.
#pragma once

#include <set>

#include "harness/inputs/dataflow.h"

namespace assay {

// In each list, those that only one of the functions has come first.
struct Constants {
  Constants(const Dataflow& before, const Dataflow& after);

  // How far the nearest other real lies from `x`; at most as far as zero.
  double gapAround(double x) const;

  std::vector<double> reals;
  std::set<double> changedReals;  // that only one has
  Ints integers;                  // with the positions at which a table of one differs from its like in the other
  std::vector<std::string> strings;
};

// The numbers or strings of an attribute. Absent if it holds anything else, or cannot be read.
Tensor literalIn(const ir::Attribute& attribute);

}  // namespace assay
