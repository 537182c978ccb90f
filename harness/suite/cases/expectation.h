// Runs a function on given inputs and judges what comes of it.
#pragma once

#include "checkers/tensors.h"
#include "harness/suite/cases/case.h"

namespace assay {

struct Expectation {
  Tensors inputs;
  Tensors outputs;
  Tolerance tolerance;
  // If set, the run must raise an error whose message contains this.
  std::optional<std::string> error;
};

void judge(ir::Function entry, Expectation expectation, const CaseOptions& options, CaseResult& result);

// Holds results against the expected ones, however they were computed.
void judgeOutputs(ir::Function entry, const Tensors& outputs, const Expectation& expectation, CaseResult& result);

// The shapes of the last values that a run makes before it ends or fails, a line each.
std::string traceOfRun(ir::Function entry, Tensors inputs, RunOptions options);

}  // namespace assay
