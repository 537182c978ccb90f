// Runs a function on given inputs and judges what comes of it.
#pragma once

#include "checkers/tensors.h"
#include "harness/suite/cases/case.h"

namespace assay {

struct Expectation {
  Tensors inputs;
  Tensors outputs;
  // The positions of the memref arguments whose final contents end the outputs.
  std::vector<size_t> finalArguments;
  Tolerance tolerance;
  // If set, the run must raise an error whose message contains this.
  std::optional<std::string> error;
  bool isUndefined = false;  // that error is undefined behaviour
  bool spreadsBuffers = false;
};

void judge(ir::Function entry, Expectation expectation, const CaseOptions& options, CaseResult& result);

// Holds results against the expected ones, however they were computed.
void judgeOutputs(ir::Function entry, const Tensors& outputs, const Expectation& expectation, CaseResult& result);

// The shapes of the last values that a run makes before it ends or fails, a line each.
std::string traceOfRun(ir::Function entry, Tensors inputs, RunOptions options);

// Whether the error would fail a case, but rests on a mark.
bool isOptionalFailure(const Error& error);
// An error that an engine need not raise, as it is undefined behaviour or rests on a mark, leaves a case inconclusive.
void recordOptional(const Error& error, CaseResult& result);

}  // namespace assay
