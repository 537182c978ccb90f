// Ops that make values from nothing or hand them on unchanged.
#include <algorithm>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/ops/constant.h"
#include "interpreter/ops/tf/control/forwarding.h"
#include "interpreter/ops/tf/unspecified.h"
#include "interpreter/value/concrete_shape.h"

namespace assay {
namespace {

Kernel identity(OpView& op) {
  declareIdentity(op);
  return [&type = op.resultType()](Tensor x) { return forwarded(std::move(x), type); };
}

Kernel preventGradient(OpView& op) {
  op.ignore({"message"});
  return identity(op);
}

Kernel placeholder(OpView& op) {
  op.ignore({"shape"});
  return []() -> Tensor { fail("nothing feeds this placeholder; make it an argument of the function"); };
}

Kernel placeholderWithDefault(OpView& op) {
  op.ignore({"shape"});
  return identity(op);
}

// Stands in for a value of the branch that is not taken. Unknown sizes are 0.
Kernel fakeParam(OpView& op) {
  const Shape shape = concreteShape(op.attr("shape", op.resultType().shape), 0);
  return [value = tf::unspecifiedZeros(op.resultType().element, shape)] { return value; };
}

}  // namespace

void addTfIdentity(Registry& ops) {
  constexpr OpTraits kHandsOn{.references = 1};
  for (const char* name : {"tf.DeepCopy", "tf.GuaranteeConst", "tf.Identity", "tf.Snapshot", "tf.StopGradient"}) {
    ops.add(name, identity, kHandsOn, Flow::forwarding);
  }
  ops.add("arith.constant", constantOp, Fact::constant);
  ops.add("tf.Const", constantOp, Fact::constant);
  ops.add("tf.FakeParam", fakeParam);
  ops.add("tf.IdentityN", [](Tensors values) { return values; }, Flow::forwarding);
  ops.add("tf.NoOp", [] {});
  ops.add("tf.Placeholder", placeholder);
  ops.add("tf.PlaceholderWithDefault", placeholderWithDefault, kHandsOn, Flow::forwarding);
  ops.add("tf.PreventGradient", preventGradient, kHandsOn, Flow::forwarding);
}

}  // namespace assay
