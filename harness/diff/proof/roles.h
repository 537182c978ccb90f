// The ops that hand values on or fold them, and how each does so. Their facts say that they do, but not how.
#pragma once

#include <optional>

#include "harness/diff/proof/operation.h"
#include "interpreter/ir/op.h"

namespace assay::proof {

enum class Role : uint8_t {
  none,
  identity,         // each result is the operand at its position
  movement,         // as with Flow::movement, though its kernel carries the marks itself
  wrapper,          // gives what its region does
  ifElse,           // runs its first branch if operand 0 is true, else its second, on the other operands
  caseOrLast,       // runs the region that operand 0 counts to, or else the last
  whileLoop,        // runs its second region on its operands for as long as the first gives true
  reduction,        // folds the first half of its operands into the second, by its body and along its axes
  jump,             // to its successor, with its operands
  conditionalJump,  // as ifElse, between two successors
};

Role roleOf(ir::Op op);

// By which the op combines elements of its first operand, if it is a reduction or a scan by one of these.
std::optional<Operation> foldOf(ir::Op op);

// Of an ifElse that names functions in place of regions.
ir::Function branchFunction(ir::Op op, size_t position);

}  // namespace assay::proof
