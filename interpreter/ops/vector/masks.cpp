// Masks, and the lengths of scalable vectors.
#include <llvm/Support/SaveAndRestore.h>

#include "interpreter/exec/code.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/vector/lanes.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using vectors::shapeOf;

// A vector of rank 0 has one bound, as if it had one lane.
Tensor boxMask(Shape shape, const Ints& bounds) {
  const Shape box = shape.empty() ? Shape{1} : shape;
  Tensor mask(dtype::i1, std::move(shape));
  bool* lane = mask.mutableElements<bool>().data();
  math::forEachIndex(box, [&](const Ints& index) { *lane++ = std::ranges::equal(index, bounds, std::less()); });
  return mask;
}

Kernel constantMask(OpView& op) {
  return [&type = op.resultType(), sizes = op.attr<Ints>("mask_dim_sizes")](Context& context) {
    verify(sizes.size() >= type.multiples.size(), "needs a size for each axis");
    Ints bounds = sizes;
    for (size_t axis = 0; axis < type.multiples.size(); ++axis) {
      if (type.multiples[axis] != 0) bounds[axis] = checkedMultiply(bounds[axis], context.options().vscale);
    }
    return boxMask(shapeOf(type, context), bounds);
  };
}

Kernel createMask(OpView& op) {
  return [&type = op.resultType()](Context& context, const Tensors& sizes) {
    Ints bounds;
    for (const Tensor& size : sizes) bounds.push_back(scalarInteger(size));
    Tensor mask = boxMask(shapeOf(type, context), bounds);
    addMark(mask, worstMarkOf(sizes));
    return mask;
  };
}

Kernel mask(OpView& op) {
  passOwnershipInward(op.step());
  return [body = op.region(0)](Context& context, const Tensor& lanes, const Tensors& passThrough) {
    const llvm::SaveAndRestore active(context.state<vectors::ActiveMask>().lanes, lanes);
    Tensors results = body(context, {});
    if (passThrough.empty()) return results;
    verify(results.size() == 1, "a pass-through value needs one result");
    results[0] = vectors::selectLanes(lanes, results[0], passThrough[0]);
    return results;
  };
}

Kernel step(OpView& op) {
  return [&type = op.resultType()](Context& context) {
    Tensor lanes(type.element, shapeOf(type, context));
    for (int64_t next = 0; int64_t& lane : lanes.mutableElements<int64_t>()) lane = next++;
    return lanes;
  };
}

Tensor vscale(Context& context) { return fromScalar(dtype::index, context.options().vscale); }

// The ops rely on every scalable vector of a run having the same vscale.
void verifyScalableInputs(Program&, Context& context, ir::Function entry, Tensors& inputs) {
  const std::vector<const Type*> types = entry.argumentTypes();
  for (size_t i = 0; i < std::min(types.size(), inputs.size()); ++i) {
    if (types[i]->multiples.empty()) continue;
    const Shape shape = shapeOf(*types[i], context);
    verify(inputs[i].shape() == shape, "input ", i, " is ", inputs[i], ", but ", *types[i], " has the shape ", shape,
           " at a vscale of ", context.options().vscale, " (--vscale)");
  }
}

}  // namespace

void addVectorMasks(Registry& ops) {
  ops.add("vector.constant_mask", constantMask);
  ops.add("vector.create_mask", createMask, Flow::forwarding);
  ops.add("vector.mask", mask, Flow::forwarding);
  ops.add("vector.step", step);
  ops.add("vector.vscale", vscale);
  ops.addTerminator("vector.yield");
  ops.addHooks({.beforeEntry = verifyScalableInputs});
}

}  // namespace assay
