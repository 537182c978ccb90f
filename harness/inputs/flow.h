// Where a function's values come from and go to, read from the text alone.
#pragma once

#include <vector>

#include "interpreter/exec/callees.h"
#include "interpreter/exec/registry.h"

namespace assay {

// An op by which a program checks its own results.
bool isCheck(ir::Op op);
bool isConstant(ir::Op op);
// Whether it would mean something else with wider floats.
bool dependsOnFloatType(ir::Op op);

// The ops that use a handle, seen through calls, regions and the ops that only pass it on.
std::vector<ir::Op> consumersOf(ir::Value handle);

// The positions of the entry's arguments that an op's operands may depend on, nearest first.
std::vector<size_t> argumentsBehind(ir::Op op, ir::Function entry);

// The blocks of a function and of all that it can call, each with the op that decides whether it runs.
struct Branch {
  ir::Block block;
  ir::Op chooser;
};
std::vector<Branch> branchesOf(ir::Function entry);

// The body of a reduction or a sort may be recognised when its op is bound, and then is never entered.
bool mayBeBypassed(const Branch& branch, const Registry& registry);

}  // namespace assay
