// The ops of `memref` that begin and end the life of a buffer.
#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/code.h"
#include "interpreter/exec/memory.h"
#include "interpreter/ir/affine.h"
#include "interpreter/ir/memory_effects.h"
#include "interpreter/ops/memref/views.h"

namespace assay {
namespace {

using Kind = Allocation::Kind;

constexpr std::string_view kAlloca = "memref.alloca";

// The type, with the strides and the offset that its layout has for these symbols.
Type withSymbols(Type type, const ir::AffineMap& layout, std::span<const Tensor> symbols) {
  Ints inputs(layout.dimensionCount);
  std::ranges::transform(symbols, std::back_inserter(inputs), memref::indexOf);
  const int64_t offset = type.layout->back() = layout.results[0](inputs);
  for (size_t axis = 0; axis < layout.dimensionCount; ++axis) {
    inputs[axis] = 1;
    (*type.layout)[axis] = layout.results[0](inputs) - offset;
    inputs[axis] = 0;
  }
  return type;
}

template <Kind kKind>
Kernel allocation(OpView& op) {
  op.ignore({"alignment", "operandSegmentSizes"});
  const Type& type = op.resultType();
  const ir::AffineMap layout = ir::layoutOf(op.op().results()[0]);
  const bool hasSymbols = type.layout && layout.symbolCount > 0 && layout.results.size() == 1;
  return [&type, layout, hasSymbols, place = op.op().location()](Context& context, const Tensors& operands) {
    std::span<const Tensor> rest = operands;
    const Shape sizes = memref::filled(*type.shape, rest, kDynamic);
    return memrefOf(hasSymbols ? allocate(context, kKind, place, withSymbols(type, layout, rest), sizes)
                               : allocate(context, kKind, place, type, sizes));
  };
}

// The op's definition forbids freeing an alias. MLIR's own passes free casts and base buffers, so those are let be.
Kernel deallocation(OpView& op) {
  const ir::Op source = op.op().operands().at(0).definingOp();
  const bool isPart = source && (source.name() == "memref.subview" || source.name() == "memref.view");
  return [site = op.op(), isPart](Context& context, const Tensor& memref) {
    if (isPart) bufferOf(memref).refuse("a view is freed in place of its buffer");
    deallocate(context, site, memref);
  };
}

Kernel reallocation(OpView& op) {
  op.ignore({"alignment"});
  return [&type = op.resultType(), site = op.op()](Context& context, const Tensor& old, const Tensors& size) {
    std::span<const Tensor> rest = size;
    Tensor fresh =
        memrefOf(allocate(context, Kind::heap, site.location(), type, memref::filled(*type.shape, rest, kDynamic)));
    const memref::Box kept{{0}, {std::min(bufferOf(old).sizes[0], bufferOf(fresh).sizes[0])}, {1}};
    const Tensor from = memrefOf(memref::boxOf(bufferOf(old), kept));
    const Tensor to = memrefOf(memref::boxOf(bufferOf(fresh), kept));
    Access(context, site, to).write(Access(context, site, from).read());
    deallocate(context, site, old);
    return fresh;
  };
}

// What a global holds is unknown if it is only declared, or is uninitialized.
Kernel getGlobal(OpView& op) {
  const ir::Attribute name = op.find("name");
  const ir::Op global = op.op().lookup(name);
  verify(global && global.name() == "memref.global", "the module has no memref.global ", name.text());
  const Type& type = op.resultType();
  const auto defined = global.attribute("type").as<Type>();
  verify(defined.text == type.text, "needs ", name.text(), " to be ", type, ", but it is ", defined);
  return [global, contents = initialContentsOf(global)](Context& context) {
    return memrefOfGlobal(context, global, contents);
  };
}

Kernel allocaScope(OpView& op) {
  return [body = op.region(0)](Context& context) { return body(context, {}); };
}

// `scopes` has the regions around this one.
void findStackScopes(RegionCode& region, std::vector<RegionCode*>& scopes) {
  scopes.push_back(&region);
  for (BlockCode& block : region.blocks) {
    for (Step& step : block.steps) {
      for (RegionCode& inner : step.regions) findStackScopes(inner, scopes);
      if (step.results.types.size() != 1 || step.results.types[0]->form != Type::Form::buffer ||
          step.op.name() != kAlloca)
        continue;
      const ir::Op owner = ir::allocationScopeOf(step.op);
      for (RegionCode* scope : scopes) scope->freesStack |= scope->blocks[0].block.parent() == owner;
    }
  }
  scopes.pop_back();
}

void findStackScopes(FunctionCode& code) {
  std::vector<RegionCode*> scopes;
  findStackScopes(code.body, scopes);
}

}  // namespace

void addMemRefAllocation(Registry& ops) {
  ops.addHooks({.afterLayOut = findStackScopes});
  ops.add("memref.alloc", allocation<Kind::heap>, Fact::buffer | Fact::allocates);
  ops.add(std::string(kAlloca), allocation<Kind::stack>, Fact::buffer | Fact::allocates);
  ops.add("memref.alloca_scope", allocaScope, Flow::forwarding | Fact::wrapper);
  ops.addTerminator("memref.alloca_scope.return");
  ops.add("memref.dealloc", deallocation, memref::onBuffers() | Fact::frees);
  ops.add("memref.get_global", getGlobal, Fact::buffer | Fact::namesResource);
  ops.add("memref.realloc", reallocation, memref::onBuffers({1}) | Fact::allocates | Fact::frees);
}

}  // namespace assay
