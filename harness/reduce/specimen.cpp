#include "harness/reduce/specimen.h"

#include <algorithm>

#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/ir/structured.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"

namespace assay {

Tensor Trace::traced(ir::Value value) const {
  const auto found = values_.find(value.impl());
  return found == values_.end() ? Tensor() : found->second;
}

int64_t Trace::visits(ir::Block block) const {
  const auto found = visits_.find(block.impl());
  return found == visits_.end() ? 0 : found->second;
}

int64_t Trace::visits() const {
  int64_t sum = 0;
  for (const auto& [block, count] : visits_) sum += count;
  return sum;
}

// A memref stands for its contents only where it is an input.
void Trace::onValue(ir::Value value, const Tensor& tensor) {
  if (bufferIn(tensor) != nullptr && visits_.size() == 1 && !value.definingOp())
    values_.try_emplace(value.impl(), contentsOf(tensor));
  if (tensor && tensor.type().storage() != Storage::handle && !tensor.unspecified())
    values_.try_emplace(value.impl(), tensor);
}

void Trace::onBlock(ir::Block block) { ++visits_[block.impl()]; }

Specimen::Specimen(std::string text, Tensors inputs, RunOptions options, Ending ending)
    : text_(std::move(text)),
      inputs_(std::move(inputs)),
      options_(std::move(options)),
      module_(ir::load({"<case>", text_})),
      entry_(findEntry(module_, "")),
      program_(builtinOps(), ir::Strictness::asMlir) {
  try {
    replay(*this);
  } catch (const Error& error) {
    if (ending == Ending::mustReturn || error.kind == ErrorKind::limit) throw;
  }
}

std::vector<ir::Op> Specimen::line() const {
  std::vector<ir::Op> ops = entry_.regions()[0].blocks()[0].ops();
  ops.pop_back();
  return ops;
}

std::vector<ir::Value> Specimen::returned() const {
  const std::vector<ir::Block> blocks = entry_.regions()[0].blocks();
  return blocks.size() == 1 ? blocks[0].ops().back().operands() : std::vector<ir::Value>();
}

std::vector<ir::Op> Specimen::ops() const {
  std::vector<ir::Op> ops = module_.root().nestedOps();
  std::erase_if(ops, [](ir::Op op) {
    return op.name() == "builtin.module" || op.name() == "func.func" || factsOf(op).is(Fact::terminator) ||
           !op.successors().empty() || ir::hasImpliedBody(op.parent());
  });
  return ops;
}

std::vector<ir::Value> Specimen::leaves() const {
  std::vector<ir::Value> values = entry_.regions()[0].blocks()[0].arguments();
  const std::vector<size_t> positions = inputPositions(builtinOps(), entry_);
  std::erase_if(values, [&](ir::Value argument) { return std::ranges::count(positions, argument.position()) == 0; });
  for (const ir::Op op : ops()) {
    if (isConstant(op) && op.results().size() == 1) values.push_back(op.results()[0]);
  }
  std::erase_if(values, [&](ir::Value value) { return !traced(value); });
  return values;
}

void Specimen::replay(Observer& observer) const {
  RunOptions options = options_;
  options.observer = &observer;
  program_.run(entry_, adoptInputs(entry_, inputs_), std::move(options));
}

std::vector<ir::Block> blocksOf(ir::Op op) {
  std::vector<ir::Region> regions = op.regions();
  for (const ir::Function callee : calleesOf(op)) regions.push_back(callee.regions()[0]);
  std::vector<ir::Block> blocks;
  for (const ir::Region region : regions) std::ranges::copy(region.blocks(), std::back_inserter(blocks));
  return blocks;
}

Candidate::Candidate(const Specimen& specimen)
    : draft(specimen.entry()), arguments(specimen.entry().argumentTypes().size()), original_(specimen.entry()) {
  const std::vector<size_t> positions = inputPositions(builtinOps(), specimen.entry());
  for (size_t i = 0; i < positions.size(); ++i) arguments[positions[i]] = specimen.inputs()[i];
}

void Candidate::replaceByInput(ir::Value value, Tensor tensor) {
  draft.replaceByArgument(value);
  arguments.push_back(std::move(tensor));
}

void Candidate::setValue(ir::Value leaf, const Tensor& tensor) {
  if (const ir::Op constant = leaf.definingOp()) return draft.setValue(constant, tensor);
  arguments[leaf.position()] = tensor;
}

void Candidate::setOperand(ir::Op op, size_t position, const Tensor& tensor) {
  const ir::Op source = op.operands()[position].definingOp();
  if ((source && isConstant(source)) || op.parent() != original_) return draft.setOperand(op, position, tensor);
  draft.setOperandToArgument(op, position);
  arguments.push_back(tensor);
}

Trace Candidate::run(RunOptions options) {
  Trace trace;
  options.observer = &trace;
  options.onContradiction = [](const Error&) {};
  Tensors inputs = arguments;
  std::erase_if(inputs, std::logical_not());
  const ir::Function entry = draft.entry();
  try {
    Program(builtinOps()).run(entry, adoptInputs(entry, std::move(inputs)), std::move(options));
  } catch (const Error& error) {
    if (error.kind == ErrorKind::limit) throw;
  }
  return trace;
}

std::vector<size_t> Candidate::usedInputs() {
  const std::vector<bool> isUsed = draft.prune();
  std::vector<size_t> used;
  for (size_t i = 0, input = 0; i < arguments.size(); ++i) {
    if (!arguments[i]) continue;
    if (isUsed[i]) used.push_back(input);
    ++input;
  }
  return used;
}

std::pair<std::string, Tensors> Candidate::finish(const std::vector<size_t>& spared) {
  std::vector<bool> stays = draft.prune();
  Tensors inputs;
  for (size_t i = 0, input = 0; i < arguments.size(); ++i) {
    if (!arguments[i]) continue;
    if (std::ranges::count(spared, input++) > 0) stays[i] = true;
    if (stays[i]) inputs.push_back(arguments[i]);
  }
  draft.keepArguments(stays);
  return {draft.text(), std::move(inputs)};
}

}  // namespace assay
