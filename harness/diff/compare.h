// Compares two functions on many inputs, and gives the verdict. docs/guide/diff.md describes it.
#pragma once

#include "harness/diff/pair.h"
#include "harness/suite/cases/case.h"

namespace assay {

struct CompareOptions {
  RunOptions run;
  bool ieee = false;  // a difference that needs special values is a finding
  bool uninterpreted = false;
  // Passes change signatures on purpose, so that a changed one is inconclusive instead of a finding.
  bool signaturesMayChange = false;
  std::optional<Tensors> inputs;  // to try alone, in place of generated ones
  Engine engine;                  // that runs AFTER, if the interpreter does not
};

// Fills in the status, the reason and the detail. Returns the counterexample, if there is one.
std::optional<Trial> compareFunctions(ir::Function before, ir::Function after, const CompareOptions& options,
                                      CaseResult& result);

// The functions that callers outside the module can reach: the public ones, or all if it has none.
std::vector<ir::Function> comparedFunctions(const ir::Module& module);

// The function of the same name, or none. Between modules with one entry each, names do not matter.
ir::Function counterpart(ir::Function function, const ir::Module& before, const ir::Module& after);

}  // namespace assay
