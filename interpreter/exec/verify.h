// Whether a program is well formed, without running it. Program::run asks the same before it starts.
//
// A function is ill-formed if its structure is (ir/structure.h), if the binder of any op in it says so, or if a
// function that it can call is. An op that is unknown or unsupported is no fault until it runs.
#pragma once

#include <optional>

#include "interpreter/exec/program.h"
#include "interpreter/ir/module.h"

namespace assay {

struct IllFormed {
  ir::Function function;
  Error fault;
};

// It looks at each function once. The registry, and the modules that it is asked about, must outlive it.
class Verifier {
 public:
  explicit Verifier(const Registry& registry) : program_(registry, ir::Strictness::asMlir) {}

  // The first fault in the function or in those that it can call.
  std::optional<Error> faultOf(ir::Function function);

  // The functions that a rewrite has left ill-formed: their namesakes in `before` are not, or they are new and nothing
  // in `before` is.
  std::vector<IllFormed> introducedFaults(const ir::Module& before, const ir::Module& after);

 private:
  std::vector<IllFormed> faultsIn(const ir::Module& module);

  Program program_;
};

}  // namespace assay
