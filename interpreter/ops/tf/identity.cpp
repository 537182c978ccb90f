// Ops that make values from nothing or hand them on unchanged, and those that only print or assert.
#include <algorithm>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/ops/constant.h"
#include "interpreter/ops/tf/forwarding.h"
#include "interpreter/value/concrete_shape.h"
#include "interpreter/value/literal.h"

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
  Tensor value(op.resultType().element, shape);
  if (value.size() > 0) value.markUnspecified();
  return [value] { return value; };
}

// The first elements of each tensor, or all if `most` is negative.
std::string summary(const Tensors& data, int64_t most) {
  std::string text;
  for (const Tensor& tensor : data) {
    const int64_t shown = most < 0 ? tensor.size() : std::min(most, tensor.size());
    const bool hasText = tensor.type().storage() != Storage::handle && !tensor.type().is(kOpaque);
    text += hasText ? "[" : "[" + describe(tensor);
    for (int64_t i = 0; hasText && i < shown; ++i) {
      text += i == 0 ? "" : " ";
      text += tensor.type() == dtype::string ? tensor.elements<std::string>()[i] : elementText(tensor, i);
    }
    text += shown < tensor.size() ? "...]" : "]";
  }
  return text;
}

Kernel assertOp(OpView& op) {
  return [most = op.attr("summarize", 3)](bool holds, const Tensors& data) {
    if (!holds) fail("assertion failed: ", summary(data, most));
  };
}

struct PrintCounts {
  std::unordered_map<void*, int64_t> byOp;
};

Kernel print(OpView& op) {
  return [message = op.attr("message", ""), most = op.attr("summarize", 3), times = op.attr("first_n", -1),
          key = op.op().impl()](Context& context, Tensor x, const Tensors& data) {
    if (times < 0 || context.state<PrintCounts>().byOp[key]++ < times)
      context.print(message + summary(data, most) + "\n");
    return x;
  };
}

Kernel printV2(OpView& op) {
  if (op.attr("output_stream", "stderr").starts_with("file://")) unsupported("a program cannot write to files");
  return [end = op.attr("end", "\n")](Context& context, const std::string& text) { context.print(text + end); };
}

}  // namespace

void addTfIdentity(Registry& ops) {
  constexpr OpTraits kHandsOn{.references = 1, .forwards = true};
  for (const char* name : {"tf.DeepCopy", "tf.GuaranteeConst", "tf.Identity", "tf.Snapshot", "tf.StopGradient"}) {
    ops.add(name, identity, kHandsOn);
  }
  ops.add("arith.constant", constantOp);
  ops.add("tf.Assert", assertOp);
  ops.add("tf.Const", constantOp);
  ops.add("tf.FakeParam", fakeParam);
  ops.add("tf.IdentityN", [](Tensors values) { return values; }, {.forwards = true});
  ops.add("tf.NoOp", [] {});
  ops.add("tf.Placeholder", placeholder);
  ops.add("tf.PlaceholderWithDefault", placeholderWithDefault, kHandsOn);
  ops.add("tf.PreventGradient", preventGradient, kHandsOn);
  ops.add("tf.Print", print, {.forwards = true});
  ops.add("tf.PrintV2", printV2);
}

}  // namespace assay
