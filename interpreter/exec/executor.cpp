// Runs laid-out code, and holds every value that it makes against its declared type.
#include <algorithm>

#include <llvm/ADT/SmallVector.h>

#include "interpreter/exec/chain.h"
#include "interpreter/exec/marking.h"
#include "interpreter/exec/memory.h"
#include "interpreter/exec/perturber.h"
#include "interpreter/exec/program.h"
#include "interpreter/exec/steering.h"
#include "interpreter/ir/origin.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/string_bytes.h"

namespace assay {
namespace {

// Making a tensor this large takes long enough to look at the clock.
constexpr int64_t kLargeTensor = 4096;

void locate(Error& error, ir::Op op) {
  if (!error.stack.empty() && error.stack.back().location.file.empty()) error.stack.back().location = op.location();
  if (!error.location.file.empty()) return;
  error.location = op.location();
  if (op.name() != "func.func") error.op = op.name();
  std::ranges::move(ir::originNotes(op), std::back_inserter(error.notes));
}

[[gnu::cold]] void contradict(const Context& context, ir::Op op, const std::string& what, const Tensor& value,
                              const Type& type) {
  assay::contradict(context, op, what, concat(describe(value), ", but is declared ", type));
}

[[gnu::cold]] void contradict(const Context& context, ir::Value defined, const char* noun, const Tensor& value) {
  const ir::Op op = defined.definingOp() ? defined.definingOp() : defined.block().parent();
  const std::string owner = op.name() == "func.func" ? concat(" of @", ir::Function(op).symbol()) : "";
  contradict(context, op, concat(noun, " ", defined.position(), owner), value, defined.type());
}

[[gnu::noinline]] void settleMarks(Context& context, Tensor& value, const Type& declared) {
  noteMarks(context, value);
  if (coversShape(value.worstMark()) && isStatic(declared.shape)) value.setMarks(loosened(value.worstMark()));
}

void release(const Step& step, Tensor* frame) {
  for (const uint32_t slot : step.released) frame[slot] = Tensor();
}

// An inline scalar of its declared type needs no closer look.
bool isPlain(const Tensor& value, ElementType type) {
  return value.type() == type && value.isInline() && !value.unspecified();
}

bool arePlain(const Tensor* values, const Definitions& definitions) {
  for (size_t i = 0; i < definitions.types.size(); ++i) {
    if (!isPlain(values[i], definitions.scalar)) return false;
  }
  return true;
}

// False if the step needs its kernel. A function's result takes the place of the one from the step's last run.
bool takeShortcut(const Step& step, const Tensor* frame, Tensor& result) {
  if (const auto* function = std::get_if<math::WordFunction>(&step.shortcut)) {
    const Tensor& x = frame[step.operands.front().slot];
    const Tensor& y = frame[step.operands.back().slot];
    if (!isPlain(x, function->operandType) || !isPlain(y, function->operandType) ||
        !isPlain(result, function->resultType))
      return false;
    (*function)(x, y, result);
    return true;
  }
  const Tensor* value = std::holds_alternative<Identity>(step.shortcut) ? &frame[step.operands[0].slot]
                                                                        : std::get_if<Tensor>(&step.shortcut);
  if (value == nullptr || !isPlain(*value, step.results.scalar)) return false;
  result = *value;
  return true;
}

// Runs a block up to its terminator. While nothing watches, a bound step with unmarked operands needs only its kernel.
void runSteps(Context& context, Program& program, BlockCode& block) {
  Tensor* const frame = context.frame;
  const bool watched = context.options().observer != nullptr;
  Step* const last = &block.steps.back();
  Step* step = block.steps.data();
  std::unique_ptr<Chain> chain;
  try {
    for (; step != last; ++step) {
      if (step->link != nullptr && chain == nullptr && !watched) chain = std::make_unique<Chain>(context, program);
      if (chain != nullptr && chain->offer(*step)) {
        release(*step, frame);
        continue;
      }
      Tensor* const results = frame + step->results.firstSlot;
      const Call call{context, frame, step->operands, {results, step->results.types.size()}};
      if (watched || !step->kernel || (context.sawUnspecified && mayMeetMarks(call))) {
        runStep(context, program, *step);
      } else {
        context.step();
        if (step->shortcut.index() == 0 || !takeShortcut(*step, frame, *results)) {
          step->kernel.invoke(call);
          if (!arePlain(results, step->results)) checkDefinitions(context, step->results, "result");
        }
      }
      release(*step, frame);
    }
    if (chain != nullptr) chain->finish();
  } catch (...) {
    rethrowAt(step->op);
  }
}

void enterBlock(Context& context, const BlockCode& block, Tensors& arguments) {
  context.step();
  const size_t count = block.arguments.types.size();
  if (arguments.size() != count)
    invalid("passes ", counted(arguments.size(), "value"), " to a block that takes ", count);
  Observer* const observer = context.options().observer;
  const bool plain = observer == nullptr && arePlain(arguments.data(), block.arguments);
  std::ranges::move(arguments, context.frame + block.arguments.firstSlot);
  if (plain) return;
  if (observer != nullptr) observer->onBlock(block.block);
  checkDefinitions(context, block.arguments, "argument");
}

const Step& runBlocks(Context& context, RegionCode& region, Tensors& values) {
  Program& program = *region.program;
  Tensor* const frame = context.frame;
  for (BlockCode* block = &region.blocks.front();;) {
    enterBlock(context, *block, values);
    runSteps(context, program, *block);
    Step& last = block->steps.back();
    try {
      if (last.row == nullptr) program.bind(last);
      if (!last.row->bind) {
        values.clear();
        for (const auto [slot, lastUse] : last.operands) {
          lastUse ? values.push_back(std::move(frame[slot])) : values.push_back(frame[slot]);
        }
        release(last, frame);
        return last;
      }
      verify(!last.successors.empty() || last.row->facts.is(Fact::terminator),
             "cannot end a block; a terminator is missing");
      Jump jump;
      runStep(context, program, last, &jump);
      release(last, frame);
      verify(jump.successor < last.successors.size(), "has too few successors");
      block = &region.blocks[last.successors[jump.successor]];
      values = std::move(jump.arguments);
    } catch (...) {
      rethrowAt(last.op);
    }
  }
}

[[gnu::noinline]] const Step& runBranching(Context& context, RegionCode& region, Tensors& values) {
  const SteeringScope scope(context);
  try {
    const Step& last = runBlocks(context, region, values);
    for (size_t i = 0; i < values.size(); ++i) markWithShape(values[i], *last.operandTypes[i], scope.mark());
    return last;
  } catch (Error& error) {
    error.isOptional = error.isOptional || isOpen(scope.mark());
    throw;
  }
}

[[gnu::noinline]] const Step& runWithStack(Context& context, RegionCode& region, Tensors& values) {
  const StackScope scope(context, region.blocks.front().block.parent());
  return runBranching(context, region, values);
}

// Replaces the arguments in `values` with the results, and returns the terminator that gave them.
const Step& runRegion(Context& context, RegionCode& region, Tensors& values) {
  if (region.freesStack) return runWithStack(context, region, values);
  return region.blocks.size() == 1 ? runBlocks(context, region, values) : runBranching(context, region, values);
}

class FrameScope {
 public:
  FrameScope(Context& context, Tensors& slots) : context_(context), outer_(context.frame) {
    if (context.callDepth >= context.options().maxCallDepth) {
      throwError(ErrorKind::limit,
                 {"calls nest deeper than the limit of ", context.options().maxCallDepth, " (--max-call-depth)"});
    }
    context.frame = slots.data();
    ++context.callDepth;
  }
  FrameScope(const FrameScope&) = delete;
  FrameScope& operator=(const FrameScope&) = delete;
  ~FrameScope() {
    context_.frame = outer_;
    --context_.callDepth;
  }

 private:
  Context& context_;
  Tensor* outer_;
};

void checkReturned(const Context& context, const FunctionCode& function, const Step& terminator, Tensors& values) {
  if (values.size() != function.resultTypes.size()) {
    throw Error(ErrorKind::invalid,
                concat("@", function.function.symbol(), " returns ", counted(values.size(), "value"),
                       ", but is declared with ", function.resultTypes.size()),
                terminator.op.location());
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const Type& type = *function.resultTypes[i];
    if (&type == terminator.operandTypes[i]) continue;
    if (type.form != Type::Form::reference) values[i] = dereferenced(std::move(values[i]));
    if (conforms(values[i], type)) continue;
    contradict(context, terminator.op, concat("result ", i, " of @", function.function.symbol()), values[i], type);
  }
}

void callFunction(Context& context, FunctionCode& function, Tensors& values) {
  if (function.body.blocks.empty()) unsupported("the function @", function.function.symbol(), " has no body");
  if (values.size() != function.argumentTypes.size()) {
    invalid("@", function.function.symbol(), " takes ", counted(function.argumentTypes.size(), "argument"), ", got ",
            values.size());
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].type() == dtype::reference && function.argumentTypes[i]->form != Type::Form::reference) {
      values[i] = dereferenced(std::move(values[i]));
    }
  }
  Tensors frame = std::move(function.spareFrame);
  frame.resize(function.slotCount);
  const FrameScope scope(context, frame);
  try {
    checkReturned(context, function, runRegion(context, function.body, values), values);
    for (Tensor& slot : frame) {
      if (!slot.isInline() || function.branches) slot = Tensor();
    }
    function.spareFrame = std::move(frame);
  } catch (Error& error) {
    // An open frame at the end of the stack waits for the location of its call.
    if (error.location.file.empty()) throw;
    if (error.stack.empty()) error.stack.push_back({"", error.location});
    error.stack.back().function = function.function.symbol();
    if (context.callDepth > 1) error.stack.emplace_back();
    throw;
  }
}

}  // namespace

void contradict(const Context& context, ir::Op op, std::string subject, const std::string& how) {
  Error error(ErrorKind::contradiction, concat(subject, " is ", how));
  error.subject = std::move(subject);
  locate(error, op);
  if (!context.options().onContradiction) throw error;
  context.options().onContradiction(error);
}

void presetKernel(Step& step, Kernel kernel) {
  static const OpRow kPreset{.bind = [](OpView& op) { return op.step().kernel; }, .facts = Flow::forwarding};
  step.kernel = std::move(kernel);
  step.row = &kPreset;
}

void rethrowAt(ir::Op op) {
  try {
    throw;
  } catch (Error& error) {
    locate(error, op);
    throw;
  } catch (...) {
    Error error = currentError();
    locate(error, op);
    throw error;
  }
}

[[gnu::noinline]] void notifyOp(Context& context, const Step& step, Tensor* frame) {
  const RunOptions& options = context.options();
  llvm::SmallVector<Tensor*> operands;
  for (const OperandSlot& operand : step.operands) operands.push_back(&frame[operand.slot]);
  options.observer->onOp(step.op, operands);
  if (options.perturber == nullptr) return;
  options.perturber->perturbOperands(step.op, operands);
  for (const Tensor* operand : operands) noteMarks(context, *operand);
}

void checkDefinitions(Context& context, const Definitions& definitions, const char* noun) {
  Tensor* values = context.frame + definitions.firstSlot;
  Observer* const observer = context.options().observer;
  for (size_t i = 0; i < definitions.types.size(); ++i) {
    Tensor& value = values[i];
    if (observer != nullptr && value) {
      observer->onValue(definitions.values[i], value);
      if (Perturber* perturber = context.options().perturber) perturber->perturbValue(definitions.values[i], value);
    }
    if (!conforms(value, *definitions.types[i]) && value) contradict(context, definitions.values[i], noun, value);
    if (value.unspecified()) settleMarks(context, value, *definitions.types[i]);
    if (value.type() == dtype::string) checkStringBytes(stringBytes(value, 0, value.size()));
    if (value.size() >= kLargeTensor) context.checkBudgets();
  }
}

void runStep(Context& context, Program& program, Step& step, Jump* jump) {
  try {
    if (!step.kernel) {
      if (step.row == nullptr) program.bind(step);
      verify(static_cast<bool>(step.kernel), "must be the last op of its block");
    }
    context.step();
    Tensor* const frame = context.frame;
    const Call call{context, frame, step.operands, {frame + step.results.firstSlot, step.results.types.size()}, jump};
    if (context.options().observer != nullptr) notifyOp(context, step, frame);
    if (context.sawUnspecified && mayMeetMarks(call)) {
      invokeMarking(step.kernel, factsOf(program.registry(), step), step, call);
    } else {
      step.kernel.invoke(call);
    }
    checkDefinitions(context, step.results, "result");
  } catch (...) {
    rethrowAt(step.op);
  }
}

Routine::Routine(FunctionCode& function) : function_(&function), region_(&function.body) {}

Tensors Routine::operator()(Context& context, Tensors arguments) const {
  transform(context, arguments);
  return arguments;
}

void Routine::transform(Context& context, Tensors& values) const {
  if (function_ != nullptr) {
    callFunction(context, *function_, values);
  } else if (surroundings_ != nullptr) {
    Tensors frame = *surroundings_;
    const FrameScope scope(context, frame);
    runRegion(context, *region_, values);
  } else {
    runRegion(context, *region_, values);
  }
}

Routine Routine::captured(const Context& context) const {
  Routine closure = *this;
  if (function_ == nullptr) {
    closure.surroundings_ = std::make_shared<Tensors>(context.frame, context.frame + region_->function->slotCount);
  }
  return closure;
}

std::span<const Type* const> Routine::argumentTypes() const {
  return function_ != nullptr ? function_->argumentTypes : region_->blocks.front().arguments.types;
}

std::vector<const Type*> Routine::resultTypes() const {
  return function_ != nullptr ? function_->resultTypes : region_->blocks.back().steps.back().operandTypes;
}

ir::Block Routine::entryBlock() const { return region_->blocks.empty() ? ir::Block() : region_->blocks.front().block; }

void Routine::verifySignature(std::string_view role, size_t arguments, size_t results) const {
  const size_t takes = argumentTypes().size();
  const size_t gives = resultTypes().size();
  if (takes != arguments) invalid(role, " must take ", counted(arguments, "argument"), ", but takes ", takes);
  if (gives != results) invalid(role, " must give ", counted(results, "result"), ", but gives ", gives);
}

}  // namespace assay
