// The stacks on which TF1-style loops keep values for their gradients.
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

struct Stack : Container {
  Stack(ElementType type, int64_t maxSize) : type(type), maxSize(maxSize) {}

  std::string describe() const override {
    return concat("stack of ", type, items.empty() ? "" : concat(" with ", items.back(), " on top"));
  }
  // Each item was on top when it was pushed.
  bool fits(std::span<const Type> subtypes) const override {
    return subtypes.size() == 1 && subtypes[0].element == type &&
           (items.empty() || conforms(items.back(), subtypes[0]));
  }

  ElementType type;
  int64_t maxSize;  // negative if there is none
  Tensors items;
  bool closed = false;
};

Stack& openStack(const Tensor& handle) {
  auto& stack = handle.object<Stack>("a stack");
  require(!stack.closed, "the stack is closed");
  return stack;
}

Kernel create(OpView& op) {
  op.ignore({"stack_name"});
  return [type = op.attr<ElementType>("elem_type"), declared = &op.resultType()](int64_t maxSize) {
    return handleAsDeclared(*declared, std::make_shared<Stack>(type, maxSize));
  };
}

Kernel push(OpView& op) {
  op.ignore({"swap_memory"});
  return [declared = DeclaredHandle(op)](Context& context, const Tensor& handle, const Tensor& item) {
    Stack& stack = openStack(handle);
    require(item.type() == stack.type, "cannot push ", item, " onto a stack of ", stack.type);
    require(stack.maxSize < 0 || std::ssize(stack.items) < stack.maxSize, "the stack is full at ", stack.maxSize);
    checkItemCount(std::ssize(stack.items) + 1);
    stack.noteHeld(item);
    stack.items.push_back(item);
    declared.check(context, handle);
    return item;
  };
}

Tensor pop(const Tensor& handle) {
  Stack& stack = openStack(handle);
  require(!stack.items.empty(), "cannot pop from an empty stack");
  Tensor item = std::move(stack.items.back());
  stack.items.pop_back();
  return item;
}

void close(const Tensor& handle) {
  auto& stack = handle.object<Stack>("a stack");
  stack.items.clear();
  stack.closed = true;
}

}  // namespace

void addTfStack(Registry& ops) {
  const Registry::Shared all(ops, Fact::array);
  constexpr OpTraits kHandle{.types = kResource};
  ops.add("tf.StackCloseV2", close, kHandle, Fact::writes);
  ops.add("tf.StackPopV2", pop, kHandle, Flow::forwarding | Fact::writes);
  ops.add("tf.StackPushV2", push, kHandle, Flow::forwarding | Fact::writes);
  ops.add("tf.StackV2", create);
}

}  // namespace assay
