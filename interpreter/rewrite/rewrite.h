// Changed copies of a module.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

// A copy of a function's module, and the function in it.
struct Copy {
  explicit Copy(Function original);

  Module module;
  Function function;
};

// The wide mode: every float type is f64 and every constant keeps its value. Absent if an op in the module means
// something else in another type, as a bitcast or a random draw does. A run may still meet an op that refuses f64.
std::optional<Copy> widened(Function function);

// A float or complex tensor in f64; any other value itself.
Tensor widened(const Tensor& value);

// What makes a function a case. The values are attributes in MLIR's syntax.
struct CaseAttributes {
  std::vector<std::pair<size_t, std::string>> inputs;  // by argument
  std::vector<std::string> expected;
  // Arguments that are variables, whose final values become further results, with the types of those.
  std::vector<std::pair<size_t, std::string>> returnedVariables;
  std::vector<std::pair<std::string, std::string>> settings;
};

// The function's module as text, with this as its only case.
std::string caseText(Function function, const CaseAttributes& attributes);

}  // namespace assay::ir
