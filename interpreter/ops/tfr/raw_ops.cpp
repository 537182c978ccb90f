#include "interpreter/ops/tfr/raw_ops.h"

#include <algorithm>

#include "interpreter/exec/program.h"
#include "interpreter/ops/tfr/values.h"

namespace assay::tfr {
namespace {

// The same for equal ops, and for no others.
std::string keyOf(const ir::LoneOp& op) {
  std::string key = op.name;
  for (const ElementType operand : op.operands) key += concat(" ", operand);
  for (const std::optional<ElementType> result : op.results) key += result ? concat(" -> ", *result) : " -> ?";
  for (const auto& [name, setting] : op.attributes)
    key += concat(" ", quoted(name), setting.isElements ? " dense " : " = ", attributeText(setting.value));
  return key;
}

}  // namespace

RawOps::RawOps(const OpView& site)
    : program_(&site.program()), site_(site.op()), made_(std::make_shared<decltype(made_)::element_type>()) {}

Tensors RawOps::run(Context& context, RawOp op) const {
  ir::LoneOp lone{op.name, {}, std::move(op.resultElements), std::move(op.attributes)};
  for (const Tensor& operand : op.operands) lone.operands.push_back(tensorOf(operand).type());
  std::shared_ptr<const ir::Function>& function = (*made_)[keyOf(lone)];
  if (function == nullptr) function = ir::buildFunctionAt(site_, lone);
  Tensors results = program_->routine(*function)(context, std::move(op.operands));
  if (!std::ranges::all_of(results, &Tensor::operator bool)) {
    unsupported(op.name, " needs a signature that says the types of its results");
  }
  return results;
}

Tensor RawOps::run(Context& context, std::string name, Tensors operands, ElementType result) const {
  return run(context, {std::move(name), std::move(operands), {result}})[0];
}

Tensor RawOps::cast(Context& context, Tensor value, ElementType type) const {
  return value.type() == type ? value : run(context, "tf.Cast", {std::move(value)}, type);
}

Tensor RawOps::castTo(Context& context, Tensor value, const Type& type) const {
  const ElementType from = tensorOf(value).type();
  if (type.form == Type::Form::any) return value;
  if (!from.is(kQuantized) && !type.element.is(kQuantized)) return cast(context, std::move(value), type.element);
  if (!from.is(kInteger | kQuantized) || !type.element.is(kInteger | kQuantized)) {
    unsupported("a cast from ", from, " to ", type.element, " is not supported");
  }
  return convert(value, type.element);
}

}  // namespace assay::tfr
