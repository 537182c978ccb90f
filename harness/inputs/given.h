// The values that a user gives on the command line, put in the order of a function's inputs.
#pragma once

#include <string>
#include <vector>

#include "interpreter/ir/op.h"
#include "interpreter/value/tensor.h"

namespace assay {

// Each value is an MLIR literal, a .npy file, or an archive of named arrays. An array that has an argument's name goes
// to that argument, and all the others fill the rest in order.
Tensors readInputs(const std::vector<std::string>& values, ir::Function entry);
// The same for what a function should give.
Tensors readResults(const std::vector<std::string>& values, ir::Function entry);

}  // namespace assay
