#include "interpreter/exec/program.h"

#include <algorithm>

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/code.h"
#include "interpreter/exec/steering.h"
#include "interpreter/ir/composite.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

// A binder that would make a larger tensor, as that of a big splat does, is left until its op runs.
constexpr int64_t kMostBytesBeforeRun = 1 << 20;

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

void addUsage(const OpUsage& more, OpUsage& usage) {
  for (const auto& [op, types] : more) usage[op].insert(types.begin(), types.end());
}

std::vector<size_t> inputPositions(const Registry& registry, ir::Function entry) {
  std::vector<size_t> positions;
  for (size_t i = 0, count = entry.argumentTypes().size(); i < count; ++i) {
    const auto binds = [&](const FunctionHooks& hooks) { return hooks.binds != nullptr && hooks.binds(entry, i); };
    if (std::ranges::none_of(registry.hooks(), binds)) positions.push_back(i);
  }
  return positions;
}

Program::Program(const Registry& registry, ir::Strictness strictness) : registry_(registry), strictness_(strictness) {}

Program::~Program() = default;

Tensors Program::run(ir::Function entry, Tensors inputs, RunOptions options, CallerMemory* memory) {
  const llvm::SaveAndRestore bytes(tensorBytesOfRun(), std::min(tensorBytesOfRun(), options.maxTensorBytes));
  Context context(std::move(options));
  try {
    const Routine body = routine(entry);
    for (const FunctionHooks& hooks : registry_.hooks()) {
      if (hooks.beforeEntry != nullptr) hooks.beforeEntry(*this, context, entry, inputs);
    }
    const auto isMarked = [](const Tensor& input) { return worstMarkWithin(input) != Mark::defined; };
    context.sawUnspecified = context.sawUnspecified || std::ranges::any_of(inputs, isMarked);
    const auto arguments = placeArguments(context, entry, inputs, memory);
    Tensors results = body(context, std::move(inputs));
    for (Tensor& result : results) result = dereferenced(std::move(result));
    readResults(context, entry, results);
    if (memory != nullptr) readFinalContents(context, arguments, *memory);
    return results;
  } catch (...) {
    rethrowAt(entry);
  }
}

void Program::verifyFunction(ir::Function function) {
  try {
    routine(function);
  } catch (...) {
    rethrowAt(function);
  }
}

Routine Program::routine(ir::Function function) {
  FunctionCode& code = codeOf(function);
  if (preparing_ != nullptr) {
    preparing_->callees.push_back(&code);
  } else if (!code.isVerified) {
    verifyReachable(code);
  }
  return Routine(code);
}

FunctionCode& Program::codeOf(ir::Function function) {
  std::unique_ptr<FunctionCode>& code = functions_[function.impl()];
  if (code != nullptr) return *code;
  const bool isExempt = ir::isExemptFromVerification(function);
  if (!isExempt) ir::verifyStructure(function, strictness_);
  std::unique_ptr<FunctionCode> fresh = layOut(*this, function);
  for (const FunctionHooks& hooks : registry_.hooks()) {
    if (hooks.afterLayOut != nullptr) hooks.afterLayOut(*fresh);
  }
  fresh->isVerified = isExempt;
  code = std::move(fresh);
  return *code;
}

void Program::verifyReachable(FunctionCode& entry) {
  llvm::SmallSetVector<FunctionCode*, 8> reached;
  reached.insert(&entry);
  for (size_t done = 0; done < reached.size();) {
    FunctionCode& code = *reached[done++];
    if (code.isVerified) continue;
    if (!code.isPrepared) prepare(code);
    if (code.fault) throw Error(entry.fault.emplace(Error(*code.fault)));
    reached.insert_range(code.callees);
  }
  for (FunctionCode* code : reached) code->isVerified = true;
}

void Program::prepare(FunctionCode& code) {
  const llvm::SaveAndRestore bytes(tensorBytesOfRun(), std::min(tensorBytesOfRun(), kMostBytesBeforeRun));
  const llvm::SaveAndRestore caller(preparing_, &code);
  try {
    prepare(code.body);
  } catch (const Error& error) {
    code.fault = error;
  }
  code.isPrepared = true;
}

// An op is bound before those inside it, as in a run.
void Program::prepare(RegionCode& region) {
  for (BlockCode& block : region.blocks) {
    for (Step& step : block.steps) {
      try {
        prepare(step, &step == &block.steps.back());
      } catch (...) {
        rethrowAt(step.op);
      }
      for (RegionCode& nested : step.regions) prepare(nested);
    }
  }
}

// Any other error comes again if the op runs.
void Program::prepare(Step& step, bool isLast) {
  const OpRow* row = registry_.find(step.op.name());
  if (step.row != nullptr || (row == nullptr && !ir::definitionOf(step.op))) return;
  try {
    step.prepared = runBinder(step);
  } catch (...) {
    Error error = currentError();
    if (error.kind == ErrorKind::invalid && error.cause != Cause::elided) throw Error(std::move(error));
  }
  if (row == nullptr) return;
  verify(isLast || row->bind, "must be the last op of its block");
  // A region of an op that we do not know may end as it likes.
  const bool needsTerminator =
      registry_.find(step.op.parent().name()) != nullptr || step.op.parent() == preparing_->function;
  verify(!isLast || !needsTerminator || row->facts.is(Fact::terminator) || !step.successors.empty(),
         "cannot end a block; a terminator is missing");
}

Binding Program::runBinder(Step& step) {
  const OpRow* row = registry_.find(ir::definitionOf(step.op) ? "tfr.func" : step.op.name());
  if (row == nullptr) throwError(ErrorKind::unsupported, Cause::unknownOp, {"this op is not supported"});
  verifyTypes(step, row->traits);
  OpView view(*this, step);
  if (!row->bind) {
    verify(step.results.types.empty() && step.successors.empty(), "has no results or successors");
    refuseUnread(view, registry_);
    return {row};
  }
  Kernel kernel = row->bind(view);
  kernel.verifyOperandCount(step.operands.size());
  refuseUnread(view, registry_);
  const OpFacts& facts = step.facts ? *step.facts : row->facts;
  if (facts.is(Fact::branch) || facts.is(Fact::loop)) kernel = steered(std::move(kernel), *this, step);
  return {row, readingReferences(std::move(kernel), step, row->traits.references)};
}

void Program::bind(Step& step) {
  if (ir::definitionOf(step.op)) {
    usage_.try_emplace("tfr.func");
  } else if (step.prepared.row != nullptr || registry_.find(step.op.name()) != nullptr) {
    noteUsage(step);
  }
  Binding binding = step.prepared.row != nullptr ? std::move(step.prepared) : runBinder(step);
  step.kernel = std::move(binding.kernel);
  step.row = binding.row;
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
