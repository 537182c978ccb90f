// Asks Z3, which runs as a program of its own: assay-solver, beside this one.
#pragma once

#include "interpreter/exec/context.h"

namespace assay::proof {

struct Answer {
  enum class Kind : uint8_t { unknown, unsatisfiable, satisfiable };

  Kind kind = Kind::unknown;
  std::vector<uint64_t> values;  // that the script evaluates, if it is satisfiable
};

// The script is in SMT-LIB. The answer is unknown past the limits, and if the program is missing or fails.
Answer askSolver(const std::string& script, const RunOptions& options);

}  // namespace assay::proof
