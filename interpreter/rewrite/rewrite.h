// Changed copies of a module.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

// A clone of a function's module, and the function in it. It is there to be changed, and so is never verified.
struct Copy {
  explicit Copy(Function original);

  Module module;
  Function function;
};

// The wide mode: every float type is f64 and every constant keeps its value. Some ops mean something else there, as a
// bitcast or a random draw does, and a run may meet one that refuses f64.
Copy widened(Function function);

// A float or complex tensor in f64; any other value itself.
Tensor widened(const Tensor& value);

// What makes a function a case.
struct CaseAttributes {
  std::vector<std::pair<size_t, Tensor>> inputs;  // by argument
  Tensors expected;
  // Arguments that are variables, whose final values become further results, with the element types of those.
  std::vector<std::pair<size_t, ElementType>> returnedVariables;
  double atol = 0;
  bool signedZeros = false;
  bool spreadsBuffers = false;
};

// The function's module as text, with this as its only case. Unsupported if no attribute can hold a value.
std::string caseText(Function function, const CaseAttributes& attributes);

}  // namespace assay::ir
