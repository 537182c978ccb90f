#include "interpreter/exec/caller_memory.h"

#include "interpreter/exec/memory.h"
#include "interpreter/exec/perturber.h"

namespace assay {
namespace {

CallerMemory::Contents contentsOf(Context& context, const Tensor& memref) {
  const Allocation& memory = *bufferOf(memref).allocation;
  return {memory.freedAt ? Tensor() : Access(context, {}, memref).read(), memory.wasWritten};
}

}  // namespace

std::map<size_t, Tensor> placeArguments(Context& context, ir::Function entry, Tensors& inputs, bool spread) {
  std::map<size_t, Tensor> placed;
  const std::vector<const Type*> types = entry.argumentTypes();
  for (size_t i = 0; i < std::min(types.size(), inputs.size()); ++i) {
    if (types[i]->form != Type::Form::buffer) continue;
    if (types[i]->element == dtype::buffer) unsupported("no input can be given for an argument of type ", *types[i]);
    if (Perturber* perturber = context.options().perturber; perturber != nullptr && entry.hasBody())
      perturber->perturbValue(entry.regions()[0].blocks()[0].arguments()[i], inputs[i]);
    inputs[i] =
        memrefOf(allocateWith(context, Allocation::Kind::argument, entry.location(), *types[i], inputs[i], spread));
    placed[i] = inputs[i];
  }
  return placed;
}

void readResults(Context& context, ir::Function entry, Tensors& results) {
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].type() != dtype::buffer) continue;
    const Type& declared = *entry.resultTypes()[i];
    const Buffer& buffer = bufferOf(results[i]);
    if (buffer.element == dtype::buffer) unsupported("a result of type ", declared, " cannot leave the run");
    if (buffer.allocation->freedAt) buffer.refuse(concat("result ", i, " is a buffer that was freed"));
    Tensor contents = Access(context, entry, results[i]).read();
    const Mark mark = results[i].worstMark();
    addMark(contents, isStatic(declared.shape) ? loosened(mark) : withShape(mark));
    results[i] = std::move(contents);
  }
}

void readFinalContents(Context& context, const std::map<size_t, Tensor>& arguments, CallerMemory& memory) {
  for (const auto& [position, memref] : arguments) memory.arguments[position] = contentsOf(context, memref);
  for (const auto& [definition, memref] : context.state<Globals>().memrefs) {
    const Buffer& buffer = bufferOf(memref);
    if (buffer.allocation->kind == Allocation::Kind::constant || buffer.element == dtype::buffer) continue;
    memory.globals[ir::Op(definition).attribute("sym_name").as<std::string>()] = contentsOf(context, memref);
  }
}

}  // namespace assay
