// `linalg.softmax`, which is computed in f64 and rounded once.
#include "interpreter/math/softmax.h"

#include "interpreter/exec/memory.h"
#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/linalg/destination.h"

namespace assay {
namespace {

Tensor softmaxAlong(const Tensor& x, int64_t axis, const Shape& output) {
  requireDefined(x.shape() == output, "the output has the shape ", output, ", but the input is ", x);
  Ints swapped = math::sequence(x.rank());
  std::swap(swapped.at(axis), swapped.back());
  return math::transpose(math::softmax(math::transpose(x, swapped)), swapped);
}

// The executor moves the marks of tensors, but not those in memory.
Kernel softmax(OpView& op) {
  const auto axis = op.attr<int64_t>("dimension");
  if (op.operandType(0).form != Type::Form::buffer)
    return [axis](const Tensor& x, const Tensor& output) { return softmaxAlong(x, axis, output.shape()); };
  return [axis, self = op.op()](Context& context, const Tensor& input, const Tensor& output) {
    const Tensor x = Access(context, self, input).read();
    Tensor result = softmaxAlong(withoutMarks(x), axis, bufferOf(output).sizes);
    if (x.unspecified()) {
      const Tensor rows = math::reduce(maskOf(x), {axis}, math::Fold::max);
      addMask(result, math::broadcastInAxes(rows, x.shape(), math::otherAxes(Ints{axis}, x.rank())));
    }
    Access(context, self, output).write(result);
  };
}

OpFacts factsOfSoftmax(ir::Op op) {
  const OpFacts facts = linalg::factsOnBuffers(op);
  return facts.is(Fact::buffer) ? facts | Flow::forwarding : alongAttribute("dimension", {0}) | measures({1});
}

}  // namespace

void addLinalgSoftmax(Registry& ops) {
  ops.add("linalg.softmax", softmax, {.types = kReal}, Accuracy::element | refinedBy(factsOfSoftmax));
}

}  // namespace assay
