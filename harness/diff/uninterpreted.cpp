#include "harness/diff/uninterpreted.h"

#include <algorithm>
#include <cmath>

#include <llvm/Support/xxhash.h>

#include "harness/diff/behavior.h"
#include "harness/inputs/random.h"
#include "interpreter/exec/code.h"
#include "interpreter/ir/composite.h"
#include "interpreter/ir/module.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/ops/runner/utilities.h"
#include "interpreter/value/concrete_shape.h"
#include "interpreter/value/container.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

constexpr int64_t kUnknownExtent = 2;

// Numbers are small and exact, so that they serve as sizes and indices and no rounding moves them.
Tensor drawResult(const Type& type, Random& random) {
  if (type.element == dtype::token) return Tensor(dtype::token);
  if (type.element == dtype::resource) {
    const Type content = type.members.empty() ? Type{.element = dtype::f32} : type.members[0];
    return makeResource(std::make_shared<Variable>("uninterpreted", drawResult(content, random)));
  }
  if (type.form == Type::Form::reference || type.element.is(kVariant | kOpaque))
    unsupported("an uninterpreted op cannot give a ", type);
  const Shape shape = concreteShape(type.shape, kUnknownExtent);
  Ints numbers(elementCount(shape));
  for (int64_t& number : numbers)
    number = random.between(type.element.is(kInexact) ? -8 : 0, type.element.is(kBoolean) ? 1 : 8);
  if (!type.element.is(kString)) return fromVector(type.element, shape, numbers);
  std::vector<std::string> strings;
  for (const int64_t number : numbers) strings.push_back(std::to_string(number));
  return fromStrings(shape, std::move(strings));
}

Tensors drawResults(ir::Op site, const Tensors& operands) {
  const auto isBuffer = [](ir::Value value) { return value.type().form == Type::Form::buffer; };
  if (std::ranges::any_of(site.operands(), isBuffer) || std::ranges::any_of(site.results(), isBuffer))
    unsupported("an uninterpreted op cannot take or give a memref");
  std::vector<const Tensor*> pointers;
  for (const Tensor& operand : operands) pointers.push_back(&operand);
  Random random(callDigest(site, pointers));
  Tensors results;
  for (const ir::Value result : site.results()) results.push_back(drawResult(result.type(), random));
  return results;
}

// Nothing promises a NaN's sign.
Tensor coarsened(const Tensor& x) {
  std::vector<double> values = toVector<double>(x);
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, NAN);
  return fromVector(dtype::bf16, x.shape(), values);
}

Kernel uninterpreted(OpView& op) {
  if (op.regionCount() > 0) unsupported("an op with regions cannot be uninterpreted");
  for (const ir::Attribute& attribute : op.unreadAttributes()) op.ignore({attribute.name()});
  return [site = op.op()](const Tensors& operands) { return drawResults(site, operands); };
}

// The function that the op calls, if that is only declared.
ir::Function externalCalleeOf(ir::Op op) {
  const ir::Function callee = calleeOf(op);
  return callee && !callee.hasBody() && !runner::isUtility(callee) ? callee : ir::Function();
}

void presetExternalCalls(RegionCode& region) {
  for (BlockCode& block : region.blocks) {
    for (Step& step : block.steps) {
      std::ranges::for_each(step.regions, presetExternalCalls);
      if (!externalCalleeOf(step.op)) continue;
      presetKernel(step, [site = step.op](const Tensors& operands) {
        Tensors results = drawResults(site, operands);
        addMark(results, loosened(worstMarkOf(operands)));
        return results;
      });
    }
  }
}

}  // namespace

bool isUninterpreted(ir::Op op) {
  const OpRow* row = builtinOps().find(op.name());
  if (row == nullptr) return !ir::definitionOf(op);
  return row->facts.is(Fact::call) && externalCalleeOf(op);
}

std::string uninterpretedName(ir::Op op) {
  const ir::Function callee = externalCalleeOf(op);
  return callee ? concat("@", callee.symbol()) : std::string(op.name());
}

Registry withUninterpretedOps(ir::Function function) {
  Registry ops = builtinOps();
  ops.addHooks({.afterLayOut = [](FunctionCode& code) { presetExternalCalls(code.body); }});
  for (const ir::Op op : ir::rootOf(function).nestedOps()) {
    if (ops.find(op.name()) == nullptr && op.regions().empty() && op.dialect() != "builtin")
      ops.add(std::string(op.name()), uninterpreted);
  }
  return ops;
}

uint64_t callDigest(ir::Op op, std::span<const Tensor* const> operands) {
  std::string text(op.name());
  std::vector<ir::Attribute> attributes = op.attributes();
  std::ranges::sort(attributes, {}, &ir::Attribute::name);
  for (const ir::Attribute& attribute : attributes) {
    if (!builtinOps().isIrrelevant(op.dialect(), attribute)) text += concat(" ", attribute.name(), attribute.text());
  }
  Behavior contents;
  for (const Tensor* operand : operands) contents.observe({}, *operand);
  // Rounding in the operands should seldom change the results. The operands themselves are compared in full.
  for (const Observed& content : contents.values)
    text += literalText(content.value.type().is(kReal) ? coarsened(content.value) : content.value);
  return llvm::xxh3_64bits(text);
}

}  // namespace assay
