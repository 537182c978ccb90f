// The kernel of the ops that do nothing but call a function.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay::tf {

// `role` names the callee in the error if its signature is not the op's.
inline Kernel calling(const OpView& op, const Routine& callee, const char* role) {
  callee.verifySignature(role, op.operandCount(), op.resultCount());
  return [callee](Context& context, Tensors arguments) { return callee(context, std::move(arguments)); };
}

}  // namespace assay::tf
