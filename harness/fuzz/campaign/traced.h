// A program on one input, which can be cut down to some of its ops.
#pragma once

#include <functional>
#include <set>

#include "harness/reduce/specimen.h"

namespace assay::fuzz {

// A word for an op that says what matters about it, such as its name and types.
using Marker = std::string (*)(ir::Op);
using Marks = std::set<std::string>;

// Of the op and of all that it holds or calls, without constants and terminators.
Marks marksOf(ir::Op op, Marker marker);

class Traced {
 public:
  // Raises the error of the oracle's run, if it has one.
  Traced(ir::Function entry, Tensors inputs, const RunOptions& options);

  // Of the entry, without constants. None if it is no straight line.
  const std::vector<ir::Op>& ops() const { return ops_; }
  Marks marks(Marker marker) const;

  // A program of only those ops, as generateProgram gives it. What the others gave them are its inputs, and what they
  // gave the others its results. Nothing if no op is left.
  std::optional<std::string> only(const std::function<bool(ir::Op)>& stays) const;

 private:
  Specimen specimen_;
  std::vector<ir::Op> ops_;
};

}  // namespace assay::fuzz
