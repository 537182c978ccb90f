// The `ub` dialect.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/value/buffer.h"

namespace assay {
namespace {

Kernel poison(OpView& op) {
  if (const ir::Attribute value = op.find("value"); value && value.text() != "#ub.poison")
    unsupported("the poison ", value.text(), " is not supported");
  return [&type = op.resultType()](Context& context) {
    const bool isVector = type.form == Type::Form::vector;
    Shape shape = isVector ? vectorShape(type, context.options().vscale) : type.shape.value_or(Shape());
    std::ranges::replace(shape, kDynamic, 1);
    const bool isHandle = type.form == Type::Form::buffer || type.form == Type::Form::any;
    Tensor value = isHandle ? Tensor(type.form == Type::Form::buffer ? dtype::buffer : dtype::object)
                            : Tensor(type.element, shape);
    value.setMarks(isHandle || isVector || isStatic(type.shape) ? Mark::poison : Mark::shapeless);
    return value;
  };
}

void unreachable() { undefined("the program has reached it"); }

}  // namespace

void addPoison(Registry& ops) {
  ops.add("ub.poison", poison);
  ops.add("ub.unreachable", unreachable, Fact::terminator | Fact::effects);
}

}  // namespace assay
