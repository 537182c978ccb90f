// Ops that show values to the program's user: prints, and assertions that fail.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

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

void addTfPrinting(Registry& ops) {
  ops.add("tf.Assert", assertOp, handsOn(OperandSet::from(1)) | Fact::effects);
  ops.add("tf.Print", print, Flow::forwarding | Fact::effects);
  ops.add("tf.PrintV2", printV2, Fact::effects);
}

}  // namespace assay
