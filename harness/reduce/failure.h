// How a pass, a backend or a test fails on one program.
#pragma once

#include "harness/diff/pair.h"
#include "harness/engines/commands.h"
#include "reports/conclusion.h"

namespace assay {

// What is being tested: one of the first three.
struct Suspect {
  Passes passes;
  Engine* backend = nullptr;
  Predicate test;
  RunOptions run;
  Leeway leeway;
  bool isBrief = false;  // as in CompareOptions
  // Is told whenever a comparison shows neither a failure nor agreement.
  std::function<void(const reports::Conclusion&)> onInconclusive;
};

struct Failure {
  // Of one kind, and both or neither through special values.
  bool isLike(const Failure& other) const;
  // Which result is wrong, if one is.
  std::optional<size_t> result() const;
  // One line, which is equal for failures that look like one bug.
  std::string signature() const;

  Finding finding;  // its op raised the error or gave the wrong result, which says most once the program is reduced
  std::string fingerprint;  // of an error's message
  std::string text;         // for a reader, on one or more lines
  Tensors inputs;           // with its value in place of each variable
  std::string caseText;     // the program with those inputs and the oracle's results
};

// Those of the function's attributes, or else the first that a search finds.
Tensors anyInputs(ir::Function entry, const RunOptions& options);

// Of a trial with a finding, in which `entry` is BEFORE. Unsupported if a case cannot show it.
Failure failureFrom(const Trial& trial, ir::Function entry);

// Without inputs, those of the function's attributes and generated ones are tried. Nothing if the suspect does not
// fail. Raises an error if the oracle cannot run the program, a case cannot hold it or the suspect refuses it,
// and if it is cancelled.
std::optional<Failure> failureOf(ir::Function entry, const std::optional<Tensors>& inputs, const Suspect& suspect);

}  // namespace assay
