// What a binder can tell the executor about an op, so that its kernel need not be called: on plain scalars, in a
// loop on words (word_loops.h) and in a chain of large tensors (chain.h).
#pragma once

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"
#include "interpreter/ir/affine.h"

namespace assay {
namespace math {
class Elementwise;
}

// The kernel of an op that always gives this value.
Kernel giving(const OpView& op, Tensor value);

// The op gives back its one operand whenever that already has the result's type.
void declareIdentity(const OpView& op);

// The op applies this function, which its kernel keeps alive, to operands of one type. Where their declared shapes are
// static and differ, they broadcast as NumPy's do.
void declareElementwise(const OpView& op, const math::Elementwise& function);

// The op takes each element from its second operand where its first holds, and else from its third.
void declareChoice(const OpView& op);

// The op repeats its operand over the declared shape, in which the operand's axes are these.
void declareBroadcast(const OpView& op, Ints axes);

// The op loads one element of a memref, or stores its first operand there.
struct ElementAccess {
  size_t memref;      // among the operands: 0 in a load, and 1 in a store
  ir::AffineMap map;  // from the operands after that to the indices, with linear results only
};
void declareAccess(const OpView& op, ElementAccess access);

// For a binder that makes its kernel from those of other ops, whose binders may have declared one of the above.
void withdrawShortcut(const OpView& op);

}  // namespace assay
