#include "harness/reduce/specimen.h"

#include "harness/inputs/entry.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"

namespace assay {

Specimen::Specimen(std::string text, Tensors inputs, RunOptions options)
    : text_(std::move(text)), inputs_(std::move(inputs)), module_({"<case>", text_}), entry_(findEntry(module_, "")) {
  options.observer = this;
  Program(builtinOps()).run(entry_, adoptInputs(entry_, inputs_), std::move(options));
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
    const std::string_view name = op.name();
    return name == "builtin.module" || name == "func.func" || name.ends_with(".return") || name.ends_with(".yield") ||
           name == "tf.Yield" || name == "tf_executor.fetch" || name == "scf.condition" || !op.successors().empty();
  });
  return ops;
}

Tensor Specimen::traced(ir::Value value) const {
  const auto found = values_.find(value.impl());
  return found == values_.end() ? Tensor() : found->second;
}

void Specimen::onValue(ir::Value value, const Tensor& tensor) {
  if (tensor && tensor.type().storage() != Storage::handle && !tensor.unspecified())
    values_.try_emplace(value.impl(), tensor);
}

Candidate::Candidate(const Specimen& specimen)
    : draft(specimen.entry()), arguments(specimen.entry().argumentTypes().size()) {
  const std::vector<size_t> positions = inputPositions(builtinOps(), specimen.entry());
  for (size_t i = 0; i < positions.size(); ++i) arguments[positions[i]] = specimen.inputs()[i];
}

void Candidate::replaceByInput(ir::Value value, Tensor tensor) {
  draft.replaceByArgument(value);
  arguments.push_back(std::move(tensor));
}

std::pair<std::string, Tensors> Candidate::finish() {
  Tensors inputs;
  for (const size_t position : draft.prune()) {
    if (arguments[position]) inputs.push_back(arguments[position]);
  }
  return {draft.text(), std::move(inputs)};
}

}  // namespace assay
