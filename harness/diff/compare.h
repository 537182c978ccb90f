// Compares two functions on many inputs, and gives the verdict. docs/guide/diff.md describes it.
#pragma once

#include <unordered_set>

#include "harness/diff/pair.h"
#include "harness/inputs/domain.h"
#include "reports/conclusion.h"

namespace assay {

// Lets other threads help, since one thread at a time may use a module.
struct Copies {
  // Loads both functions anew, and lends them to `use`.
  std::function<void(const std::function<void(ir::Function before, ir::Function after)>& use)> lend;
  int64_t most = 0;  // that are worth their memory
};

struct CompareOptions {
  RunOptions run;
  Leeway leeway;
  bool uninterpreted = false;
  bool isBrief = false;  // it takes as few inputs as a backend gets, and tries no proof
  // Passes change signatures on purpose, so that a changed one is inconclusive instead of a finding.
  bool signaturesMayChange = false;
  std::optional<Tensors> inputs;  // to try alone, in place of generated ones
  std::vector<Domain> domains;    // that generated inputs keep to
  std::vector<Tensors> samples;   // to try, and to generate inputs like
  Engine* engine = nullptr;       // that runs AFTER, if the interpreter does not
  std::optional<Copies> copies;
};

// Of inputs, as digestOf gives them.
using Digests = std::unordered_set<uint64_t>;

struct Comparison {
  reports::Conclusion conclusion;
  std::optional<Trial> counterexample;  // the runs behind a finding
  Digests tried;
};

// Raises a limit error if it is cancelled.
Comparison compareFunctions(ir::Function before, ir::Function after, const CompareOptions& options, ModuleCache& cache);

}  // namespace assay
