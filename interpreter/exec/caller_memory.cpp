#include "interpreter/exec/caller_memory.h"

#include <cstring>

#include "interpreter/exec/globals.h"
#include "interpreter/exec/memory.h"
#include "interpreter/exec/perturber.h"
#include "interpreter/ir/terms.h"
#include "interpreter/math/movement.h"

namespace assay {
namespace {

struct Globals {
  std::map<void*, Tensor> memrefs;  // by their definitions
};

CallerMemory::Contents finalContentsOf(const Tensor& memref) {
  const Allocation& memory = *bufferOf(memref).allocation;
  return {contentsOf(memref), memory.wasWritten, memory.wasRead, memory.wasReadFirst};
}

}  // namespace

bool canSpread(ir::Function entry) {
  return std::ranges::any_of(entry.argumentTypes(), [](const Type* type) {
    return type->layout && std::ranges::count(*type->layout, kAnyStride) > 0;
  });
}

Tensor initialContentsOf(ir::Op global) {
  const ir::Attribute given = global.attribute(global.attribute("value") ? "value" : "initial_value");
  if (!given || given.kind() == ir::Attribute::Kind::unit) return {};
  const auto type = global.attribute("type").as<Type>();
  if (given.kind() != ir::Attribute::Kind::dialect) return adoptElementType(given.as<Tensor>(), type.element);
  // Every byte of IREE's #util.byte_pattern<N> is N.
  const ir::Terms body = ir::bodyOf(given);
  if (!given.text().starts_with("#util.byte_pattern") || body.size() != 1 || !isStatic(type.shape) ||
      type.element.bits() != 8 * type.element.bytes() || !type.element.isPlain())
    unsupported("the initial value ", given.text(), " is not supported");
  Tensor element(type.element);
  std::memset(element.mutableData(), static_cast<int>(body[0].integer()), element.byteSize());
  return math::broadcastTo(element, *type.shape);
}

Tensor memrefOfGlobal(Context& context, ir::Op global, const Tensor& contents) {
  Tensor& memref = context.state<Globals>().memrefs[global.impl()];
  if (memref) return memref;
  const auto type = global.attribute("type").as<Type>();
  const auto kind = global.attribute("constant") ? Allocation::Kind::constant : Allocation::Kind::global;
  memref = memrefOf(contents ? allocateWith(context, kind, global.location(), type, contents)
                             : allocate(context, kind, global.location(), type, *type.shape));
  return memref;
}

const Buffer* bufferIn(const Tensor& value) {
  return value.type() == dtype::buffer && value.elements<Handle>()[0] != nullptr ? &bufferOf(value) : nullptr;
}

Tensor contentsOf(const Tensor& value) try {
  if (value.type() != dtype::buffer) return value;
  Context apart({});
  return Access(apart, {}, value).read();
} catch (const Error& error) {
  if (error.kind != ErrorKind::undefined) throw;
  return {};
}

std::map<size_t, Tensor> placeArguments(Context& context, ir::Function entry, Tensors& inputs,
                                        const CallerMemory* memory) {
  const bool spread = memory != nullptr && memory->spread;
  if (memory != nullptr) {
    for (const auto& [global, contents] : memory->presets) memrefOfGlobal(context, global, contents);
  }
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
  for (const auto& [position, memref] : arguments) memory.arguments[position] = finalContentsOf(memref);
  for (const auto& [name, value] : valuesOfVariables(context)) memory.globals[name] = {value, true};
  for (const auto& [definition, memref] : context.state<Globals>().memrefs) {
    const Buffer& buffer = bufferOf(memref);
    if (buffer.allocation->kind == Allocation::Kind::constant || buffer.element == dtype::buffer) continue;
    memory.globals[ir::Op(definition).attribute("sym_name").as<std::string>()] = finalContentsOf(memref);
  }
}

}  // namespace assay
