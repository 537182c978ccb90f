// The `bufferization` dialect, in which tensors and memrefs meet.
#include "interpreter/exec/memory.h"
#include "interpreter/math/unwritten.h"
#include "interpreter/ops/memref/views.h"

namespace assay {
namespace {

using Kind = Allocation::Kind;

Kernel allocTensor(OpView& op) {
  op.ignore({"memory_space"});
  if (op.attr<Ints>("operandSegmentSizes").at(1) == 1) return [](Tensor copy, const Tensor*) { return copy; };
  return [&type = op.resultType()](const Tensors& operands) {
    std::span<const Tensor> sizes = operands;
    const Shape shape = memref::filled(*type.shape, sizes, kDynamic);
    requireDefined(std::ranges::all_of(shape, [](int64_t size) { return size >= 0; }), "the sizes ", shape,
                   " are negative");
    return math::unwritten(type.element, shape);
  };
}

OpFacts factsOfAllocTensor(ir::Op op) {
  return op.attribute("operandSegmentSizes").as<Ints>().at(1) == 1 ? handsOn({0}) : OpFacts();
}

Kernel clone(OpView& op) {
  return [&type = op.resultType(), site = op.op()](Context& context, const Tensor& source) {
    return memrefOf(allocateWith(context, Kind::heap, site.location(), type, Access(context, site, source).read()));
  };
}

// A buffer that is `writable` may become that of any tensor that is made from this one, and then holds anything.
Kernel toTensor(OpView& op) {
  op.ignore({"restrict"});
  const auto makesTensor = [](ir::Op user) {
    return std::ranges::any_of(user.results(), [](ir::Value value) { return value.type().form == Type::Form::tensor; });
  };
  const bool mayBeReused = op.attr("writable", false) && std::ranges::any_of(op.op().results()[0].users(), makesTensor);
  return [site = op.op(), mayBeReused](Context& context, const Tensor& memref) {
    Tensor contents = Access(context, site, memref).read();
    if (mayBeReused) markContents(context, memref, Mark::free);
    return contents;
  };
}

Kernel toBuffer(OpView& op) {
  const Kind kind = op.attr("read_only", false) ? Kind::constant : Kind::heap;
  return [&type = op.resultType(), place = op.op().location(), kind](Context& context, const Tensor& contents) {
    Tensor memref = memrefOf(allocateWith(context, kind, place, type, contents));
    if (coversShape(contents.worstMark())) addMark(memref, loosened(contents.worstMark()));
    return memref;
  };
}

Kernel materialize(OpView& op) {
  op.ignore({"restrict", "writable"});
  if (op.resultCount() == 0) {
    return [site = op.op()](Context& context, const Tensor& source, const Tensor& target) {
      Access(context, site, target).write(source);
    };
  }
  return [](Tensor source, const Tensor& target) {
    requireDefined(source.shape() == target.shape(), source, " is materialized in ", target);
    return source;
  };
}

OpFacts factsOfMaterialize(ir::Op op) { return op.results().empty() ? Fact::buffer | Fact::writes : OpFacts(); }

// The operands are some memrefs, a condition for each, and the memrefs to retain.
Kernel deallocation(OpView& op) {
  const auto count = static_cast<size_t>(op.attr<Ints>("operandSegmentSizes").at(0));
  return [site = op.op(), count](Context& context, const Tensors& operands) {
    const std::span<const Tensor> retained = std::span(operands).subspan(2 * count);
    Tensors owned(retained.size(), Tensor::scalar(false));
    std::vector<const Allocation*> freed;
    for (size_t i = 0; i < count; ++i) {
      const Tensor& condition = operands[count + i];
      if (isOpen(condition)) unsupported("a deallocation on an unspecified condition");
      if (!scalarBoolean(condition)) continue;
      const Allocation* memory = bufferOf(operands[i]).allocation.get();
      bool isKept = std::ranges::count(freed, memory) > 0;
      for (size_t k = 0; k < retained.size(); ++k) {
        if (bufferOf(retained[k]).allocation.get() != memory) continue;
        owned[k] = Tensor::scalar(true);
        isKept = true;
      }
      if (isKept) continue;
      deallocate(context, site, operands[i]);
      freed.push_back(memory);
    }
    return owned;
  };
}

}  // namespace

void addBufferization(Registry& ops) {
  ops.add("bufferization.alloc_tensor", allocTensor, refinedBy(factsOfAllocTensor));
  ops.add("bufferization.clone", clone, memref::onBuffers() | Fact::allocates);
  ops.add("bufferization.dealloc", deallocation, memref::onBuffers() | Fact::frees);
  ops.add("bufferization.dealloc_tensor", [](const Tensor&) {}, Flow::forwarding);
  ops.add("bufferization.materialize_in_destination", materialize, Flow::forwarding | refinedBy(factsOfMaterialize));
  ops.add("bufferization.to_buffer", toBuffer, memref::onBuffers() | Fact::allocates);
  ops.add("bufferization.to_tensor", toTensor, memref::onBuffers());
}

}  // namespace assay
