#include "interpreter/exec/program.h"

#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "interpreter/exec/code.h"
#include "interpreter/ir/composite.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

void verifyTypes(const Step& step, const OpTraits& traits) {
  for (const Type* type : step.results.types) {
    if (type->form == Type::Form::unsupported) unsupported("the type ", *type, " is not supported");
  }
  if (traits.typedOperand >= step.operandTypes.size()) return;
  const Type& type = *step.operandTypes[traits.typedOperand];
  verify(type.form == Type::Form::any || type.element.is(traits.types), "does not take elements of type ",
         type.element);
}

void refuseUnread(const OpView& op, const Registry& registry) {
  for (const ir::Attribute& attribute : op.unreadAttributes()) {
    if (!registry.isIrrelevant(op.op().dialect(), attribute)) {
      unsupported("the attribute '", attribute.name(), "' is not supported");
    }
  }
  const bool hasCode =
      std::ranges::any_of(op.step().regions, [](const RegionCode& code) { return !code.blocks.empty(); });
  verify(!hasCode || op.readRegions(), "takes no regions");
}

// The kernel, behind a read of each reference that it does not take as one.
Kernel readingReferences(Kernel kernel, const Step& step, uint64_t kept) {
  std::vector<size_t> read;
  for (size_t i = 0; i < step.operandTypes.size(); ++i) {
    if (step.operandTypes[i]->form == Type::Form::reference && (kept >> std::min<size_t>(i, 63) & 1) == 0)
      read.push_back(i);
  }
  if (read.empty()) return kernel;
  return Kernel::raw(kernel.arity(), [kernel, read](const Call& call) {
    Tensors operands = call.take(0, call.operands.size());
    for (const size_t i : read) operands[i] = dereferenced(std::move(operands[i]));
    call.finish(kernel.run(call.context, std::move(operands), call.results.size()));
  });
}

}  // namespace

std::vector<size_t> inputPositions(const Registry& registry, ir::Function entry) {
  std::vector<size_t> positions;
  for (size_t i = 0, count = entry.argumentTypes().size(); i < count; ++i) {
    const auto binds = [&](const FunctionHooks& hooks) { return hooks.binds != nullptr && hooks.binds(entry, i); };
    if (std::ranges::none_of(registry.hooks(), binds)) positions.push_back(i);
  }
  return positions;
}

Program::Program(const Registry& registry) : registry_(registry) {}

Program::~Program() = default;

Tensors Program::run(ir::Function entry, Tensors inputs, RunOptions options) {
  const llvm::SaveAndRestore bytes(tensorBytesOfRun(), std::min(tensorBytesOfRun(), options.maxTensorBytes));
  Context context(std::move(options));
  try {
    for (const FunctionHooks& hooks : registry_.hooks()) {
      if (hooks.beforeEntry != nullptr) hooks.beforeEntry(*this, context, entry, inputs);
    }
    Tensors results = routine(entry)(context, std::move(inputs));
    for (Tensor& result : results) result = dereferenced(std::move(result));
    return results;
  } catch (...) {
    rethrowAt(entry);
  }
}

Routine Program::routine(ir::Function function) {
  std::unique_ptr<FunctionCode>& code = functions_[function.impl()];
  if (code == nullptr) {
    std::unique_ptr<FunctionCode> fresh = layOut(*this, function);
    for (const FunctionHooks& hooks : registry_.hooks()) {
      if (hooks.afterLayOut != nullptr) hooks.afterLayOut(*fresh);
    }
    code = std::move(fresh);
  }
  return Routine(*code);
}

void Program::bind(Step& step) {
  const bool isComposite = static_cast<bool>(ir::definitionOf(step.op));
  const OpRow* row = registry_.find(isComposite ? "tfr.func" : step.op.name());
  if (row == nullptr) throwError(ErrorKind::unsupported, Cause::unknownOp, {"this op is not supported"});
  if (isComposite) {
    usage_.try_emplace(row->name);
  } else {
    noteUsage(step);
  }
  verifyTypes(step, row->traits);
  OpView view(*this, step);
  if (row->bind) {
    Kernel kernel = row->bind(view);
    kernel.verifyOperandCount(step.operands.size());
    refuseUnread(view, registry_);
    step.kernel = readingReferences(std::move(kernel), step, row->traits.references);
  } else {
    verify(step.results.types.empty() && step.successors.empty(), "has no results or successors");
    refuseUnread(view, registry_);
  }
  step.row = row;
}

void Program::noteUsage(const Step& step) {
  std::set<std::string>& types = usage_[std::string(step.op.name())];
  for (const auto* declared : {&step.operandTypes, &step.results.types}) {
    const auto typed = std::ranges::find_if(*declared, [](const Type* type) { return !type->element.is(kOpaque); });
    if (typed == declared->end()) continue;
    const ElementType element = (*typed)->element;
    types.insert(element.is(kQuantized) ? concat("!quant.uniform<", element.storageType(), ">") : concat(element));
  }
}

}  // namespace assay
