#include "harness/diff/proof/step_runner.h"

#include <llvm/Support/SaveAndRestore.h>

#include "interpreter/ops/builtin.h"

namespace assay::proof {
namespace {

constexpr int64_t kMostWork = 60'000'000;
constexpr int64_t kWorkPerRun = 500;
constexpr int64_t kMostSteps = 1'000'000;

RunOptions watchful(RunOptions options, const bool& isLoose) {
  options.maxSteps = std::min(options.maxSteps, kMostSteps);
  options.onContradiction = [&isLoose](const Error& error) {
    if (!isLoose) throw Error(error);
  };
  return options;
}

}  // namespace

bool isSureFailure(const Error& error) {
  return (error.kind == ErrorKind::runtime || error.kind == ErrorKind::undefined) && !error.isOptional;
}

StepRunner::StepRunner(RunOptions options) : program_(builtinOps()), context_(watchful(std::move(options), isLoose_)) {
  context_.sawUnspecified = true;
}

FunctionCode& StepRunner::codeOf(ir::Function function) {
  std::unique_ptr<FunctionCode>& code = functions_[function.impl()];
  if (code != nullptr) return *code;
  code = layOut(program_, function);
  for (const FunctionHooks& hooks : builtinOps().hooks()) {
    if (hooks.afterLayOut != nullptr) hooks.afterLayOut(*code);
  }
  if (frame_.size() < code->slotCount) frame_.resize(code->slotCount);
  return *code;
}

void StepRunner::bind(Step& step) {
  if (step.row == nullptr) program_.bind(step);
  if (step.row != builtinOps().find(step.op.name())) unsupported("the op runs otherwise than its row says");
}

Tensors StepRunner::run(Step& step, const Tensors& operands, const Tensors& captured) {
  work_ += kWorkPerRun;
  if (work_ > kMostWork) unsupported("too much work");
  const llvm::SaveAndRestore bytes(tensorBytesOfRun(), std::min(tensorBytesOfRun(), context_.options().maxTensorBytes));
  for (size_t i = 0; i < operands.size(); ++i) frame_[step.operands[i].slot] = operands[i];
  for (size_t i = 0; i < captured.size(); ++i) frame_[step.captured[i]] = captured[i];
  context_.frame = frame_.data();
  runStep(context_, program_, step);
  for (const OperandSlot& operand : step.operands) frame_[operand.slot] = Tensor();
  Tensors results;
  for (size_t i = 0; i < step.results.types.size(); ++i) {
    results.push_back(std::exchange(frame_[step.results.firstSlot + i], Tensor()));
    work_ += results.back().size();
  }
  return results;
}

Tensors StepRunner::runLoosely(Step& step, const Tensors& operands) {
  const llvm::SaveAndRestore loosened(isLoose_, true);
  return run(step, operands);
}

}  // namespace assay::proof
