#include "interpreter/ops/tfr/raw_ops.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/exec/program.h"
#include "interpreter/ir/composite.h"
#include "interpreter/ops/tfr/values.h"

namespace assay::tfr {
namespace {

// A function, named after the op, that applies it to its arguments.
std::string functionText(const RawOp& op) {
  std::vector<std::string> operands;
  std::vector<std::string> operandTypes;
  std::vector<std::string> arguments;
  for (const Tensor& operand : op.operands) {
    operands.push_back(concat("%arg", operands.size()));
    operandTypes.push_back(concat("tensor<*x", tensorOf(operand).type(), ">"));
    arguments.push_back(concat(operands.back(), ": ", operandTypes.back()));
  }
  std::vector<std::string> results;
  std::vector<std::string> resultTypes;
  for (const std::string& element : op.resultElements) {
    results.push_back(concat("%", results.size()));
    resultTypes.push_back(element.empty() ? "!tfr.tensor" : concat("tensor<*x", element, ">"));
  }
  std::vector<std::string> attributes;
  for (const auto& [name, text] : op.attributes) attributes.push_back(concat(quoted(name), " = ", text));

  const auto list = [](const std::vector<std::string>& items) { return llvm::join(items, ", "); };
  const std::string resultList = concat("(", list(resultTypes), ")");
  return concat("func.func @", op.name, "(", list(arguments), ") -> ", resultList, " {\n", list(results),
                results.empty() ? "" : " = ", quoted(op.name), "(", list(operands), ") {", list(attributes), "} : (",
                list(operandTypes), ") -> ", resultList, "\n\"func.return\"(", list(results), ") : ", resultList,
                " -> ()\n}");
}

}  // namespace

RawOps::RawOps(const OpView& site)
    : program_(&site.program()), site_(site.op()), made_(std::make_shared<decltype(made_)::element_type>()) {}

Tensors RawOps::run(Context& context, RawOp op) const {
  const std::string text = functionText(op);
  std::shared_ptr<const ir::Function>& function = (*made_)[text];
  if (function == nullptr) function = ir::makeFunctionAt(site_, text);
  Tensors results = program_->routine(*function)(context, std::move(op.operands));
  if (!std::ranges::all_of(results, &Tensor::operator bool)) {
    unsupported(op.name, " needs a signature that says the types of its results");
  }
  return results;
}

Tensor RawOps::run(Context& context, std::string name, Tensors operands, ElementType result) const {
  return run(context, {std::move(name), std::move(operands), {concat(result)}})[0];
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
