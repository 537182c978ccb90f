// How a pass, a backend or a test command fails on one program.
#pragma once

#include "harness/engines/backend.h"
#include "interpreter/exec/context.h"

namespace assay {

// What is being tested: one of the first three.
struct Suspect {
  std::vector<std::string> passes;  // commands that run one after another
  Backend* backend = nullptr;
  std::string test;  // a command that gets a case's file name, and exits 0 while the bug shows
  RunOptions run;
  bool ieee = false;  // a difference that needs special values is a failure
  // Is told why, whenever a comparison shows neither a failure nor agreement.
  std::function<void(const std::string&)> onInconclusive;
};

struct Failure {
  // Equal for failures that look like one bug. The op of a wrong result says most once the program is reduced.
  std::string signature() const;

  std::string kind;              // "wrong value", "new error", "crash", "pass failure"
  std::string op;                // that raised the error or gave the wrong result; empty if it is not known
  std::string pattern;           // an error's message without numbers, types and paths
  std::string text;              // for a reader, on one or more lines
  std::optional<size_t> result;  // which is wrong
  Tensors inputs;                // with its value in place of each variable
  std::string caseText;          // the program with those inputs and the oracle's results
};

// Without inputs, those of the function's attributes and generated ones are tried. Nothing if the suspect does not
// fail. Raises an error if the oracle cannot run the program, a case cannot hold it or the suspect refuses it.
std::optional<Failure> failureOf(ir::Function entry, const std::optional<Tensors>& inputs, const Suspect& suspect);

}  // namespace assay
